import os
import shutil
from contextlib import ExitStack

import pytest
from pictures.studio_page import TEST, TRAINING
from studio_client import running_studio

QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
IN_FIREFOX = os.environ.get("GAINTREE_TEST_BROWSER") == "firefox"  # see .ci/run


def pytest_itemcollected(item):
    if "browser" in item.fixturenames:
        item.add_marker(pytest.mark.engine)


@pytest.fixture(scope="module")
def firefox_settings():
    """A module may give its own, for what Playwright cannot emulate in Firefox."""
    return {}


@pytest.fixture(scope="module")
def browser(firefox_settings):
    api = pytest.importorskip("playwright.sync_api")
    name = "firefox-esr" if IN_FIREFOX else "chromium"
    if not (program := shutil.which(name)):
        pytest.skip(f"{name} is absent")
    with api.sync_playwright() as playwright:
        if IN_FIREFOX:
            launched = playwright.firefox.launch(
                channel="moz-firefox", executable_path=program, firefox_user_prefs=firefox_settings
            )
        else:
            launched = playwright.chromium.launch(executable_path=program, args=QUIET)
        yield launched
        launched.close()


@pytest.fixture
def screen():
    """A test may parametrize this."""
    return {"viewport": {"width": 1400, "height": 900}}


@pytest.fixture
def page(browser, screen):
    opened = browser.new_page(**screen)
    opened.set_default_timeout(15_000)
    yield opened
    opened.close()


@pytest.fixture
def report(page, tmp_path):
    """Opens a model's report from a file, and fails the test on any error or request."""
    complaints = []
    page.on("console", lambda message: complaints.append(message.text))
    page.on("pageerror", lambda error: complaints.append(str(error)))
    page.on("dialog", lambda dialog: (complaints.append(dialog.message), dialog.dismiss()))
    path = tmp_path / "tree.html"
    own = (path.as_uri(), "blob:", "data:")
    page.on("request", lambda sent: sent.url.startswith(own) or complaints.append(sent.url))

    def show(model, data=None):
        """`model` may also be a page that is already made."""
        path.write_text(model if isinstance(model, str) else model.to_html(data), encoding="utf-8")
        page.goto(path.as_uri())
        page.wait_for_selector(".box[aria-selected]")
        return page

    yield show
    assert not complaints


@pytest.fixture
def studio(page, tmp_path):
    """Opens the studio, and fails the test on any error or any request to another place."""
    complaints, requests = [], []
    page.on("pageerror", lambda error: complaints.append(str(error)))
    page.on("dialog", lambda dialog: (complaints.append(dialog.message), dialog.dismiss()))
    page.on("request", lambda sent: requests.append(sent.url))
    TRAINING.to_csv(tmp_path / "loans.csv", index=False)
    TEST.to_csv(tmp_path / "test.csv", index=False)
    with ExitStack() as stack:

        def show(*arguments):
            page.server, address = stack.enter_context(running_studio(tmp_path, *arguments))
            page.goto(address)
            page.wait_for_selector(":is(.candidate, #start, #departure):visible")
            return page

        yield show
    own = (page.url.partition("?")[0], "blob:", "data:")
    assert not complaints
    assert all(url.startswith(own) for url in requests)


@pytest.fixture
def leaf(studio):
    """The loans as a tree of one leaf, beside a test table."""
    page = studio("loans.csv", "--test", "test.csv", "--max-leaves", "1")
    assert page.inner_text("#basis").startswith("1 leaf")
    return page
