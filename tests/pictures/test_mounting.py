"""Any page can mount a view, give it a new one, and take it away."""

import json
import re

from pictures import shapes

from gaintree.render.browser.linking import linked


def view_of(model):
    return json.loads(re.search(r'id="data">(.*?)</script>', model.to_html())[1])


def test_two_reports_share_a_page_and_one_takes_a_new_view(page):
    page.set_content('<h1>Host</h1><div id="first"></div><div id="second"></div>')
    names = page.evaluate("Object.keys(window)")
    script = f"{linked('report/report.js')}\nwindow.mount = mount;"
    page.add_script_tag(content=script, type="module")
    page.wait_for_function("'mount' in window")
    page.evaluate(
        "(views) => { window.both = [first, second].map((e, at) => mount(e, views[at], {})); }",
        [view_of(shapes.bushy(depth)) for depth in (1, 2)],
    )
    assert page.locator("#size-text strong").all_inner_texts() == ["2 leaves", "4 leaves"]
    page.evaluate("(view) => both[0].update(view)", view_of(shapes.bushy(3)))
    assert page.locator("#size-text strong").all_inner_texts() == ["8 leaves", "4 leaves"]
    page.evaluate("() => { both[1].unmount(); }")
    assert page.locator("#size-text strong").all_inner_texts() == ["8 leaves"]
    assert page.evaluate("getComputedStyle(document.querySelector('h1')).fontSize") == "32px"
    added = {*page.evaluate("Object.keys(window)")} - {*names}
    assert {name for name in added if not name.startswith("__")} == {"mount", "both"}
