"""Drives the studio's page, which the fixtures `studio` and `leaf` open."""

from pictures.driving import place, settled
from pictures.loans import loans

from gaintree.tree.formatting import format_rows, format_share

TRAINING, TEST = loans(0), loans(1, 600)
DROP = """(target, [name, text]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([text], name));
    target.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true, cancelable: true}));
}"""
FOCUSED = """(holder) => {
    const element = holder.shadowRoot.activeElement;
    return element?.ariaLabel ?? element?.textContent;
}"""


def idle(page):
    settled(page).wait_for_selector("[aria-busy=true]", state="detached")
    return settled(page)


def click(page, name, role="button", within=".studio"):
    page.locator(within).get_by_role(role, name=name, exact=True).click()
    return idle(page)


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)
        idle(page)
    return page


def focused(page):
    return page.eval_on_selector("#gaintree", FOCUSED)


def tab_to(page, name):
    for _ in range(30):
        if focused(press(page, "Tab")) == name:
            return page
    raise AssertionError(f"Tab does not reach {name!r}.")


def top_middle(page, node):
    card = place(page, node)
    return card["x"] + card["width"] / 2, card["y"]


def leaves(page):
    return int(page.inner_text("#basis").split()[0])


def branches(page, table="#preview"):
    """Each branch's rows, figure and held-out figure."""
    rows = page.locator(f"{table} tbody tr").all()
    return [row.locator("td").all_text_contents() for row in rows]


def counted(*conditions):
    """What `branches` should give for some queries of the loans."""
    found = []
    for condition in conditions:
        old, new = (frame.query(condition).status == "bad" for frame in (TRAINING, TEST))
        held_out = f"{format_share(new.mean())} of {format_rows(len(new))}"
        found.append([format_rows(len(old)), format_share(old.mean()), held_out])
    return found


def type_cut(page, number, text):
    page.get_by_label(f"Cut {number}", exact=True).fill(text)
    return press(page, "Enter")
