"""What people do on many pages."""

import re

from playwright.sync_api import expect


def sign_in(page, url, installation):
    said = installation.run("signin", "--port", url.rpartition(":")[2]).stdout
    page.goto(re.search(r"http\S+", said)[0])
    page.click("main button.primary")


def fill_in(page, action, within=None, **values):
    """Open an entry's form by its name, and send it."""
    form = (within or page).locator("details.edit", has_text=action).first
    form.locator("summary").first.click()
    for name, value in values.items():
        field = form.locator(f"[name={name}]")
        is_choice = field.evaluate("field => field.tagName") == "SELECT"
        (field.select_option if is_choice else field.fill)(value)
    with page.expect_navigation():
        form.locator("button.primary").click()
    expect(page.locator(".message.success")).to_be_visible()


def clipboard(page):
    expect(page.locator("#toast")).to_have_text("Copied")
    return page.evaluate("navigator.clipboard.readText()")


def search(page, text):
    page.locator("#search").fill(text)
    with page.expect_navigation():
        page.keyboard.press("Enter")


def open_tab(page, name):
    page.get_by_role("navigation", name="Pages").get_by_role("link", name=name).click()


def covered(page):
    """Return the words of each control that the message lies over."""
    return page.locator(".message").evaluate("""message => {
      const over = message.getBoundingClientRect();
      return [...document.querySelectorAll("a, button, summary")].filter((each) => {
        const box = each.getBoundingClientRect();
        return each.checkVisibility() && !message.contains(each) && box.top < over.bottom
          && box.bottom > over.top && box.left < over.right && box.right > over.left;
      }).map((each) => each.textContent);
    }""")
