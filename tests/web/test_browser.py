"""The pages in headless Chromium."""

import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from importlib.util import find_spec

import pytest

from tests.checks import needs

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = needs(CHROMIUM and find_spec("playwright"), "the test-all extra and Chromium")


@pytest.fixture
def page():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM).new_page()


def tab_to(page, name):
    """Press Tab until the control of that name has the focus."""
    named = "e => e.ariaLabel || e.labels?.[0]?.innerText || e.innerText"
    for _ in range(60):
        page.keyboard.press("Tab")
        if page.evaluate(f"({named})(document.activeElement)") == name:
            return
    pytest.fail(f"No key leads to {name}.")


def enter(page, text=""):
    page.keyboard.type(text)
    with page.expect_navigation():
        page.keyboard.press("Enter")


def test_from_signing_in_to_a_cart_by_keyboard_alone(example, serve, page):
    page.goto(str(serve(RECSQL_API_KEY="k").base_url))
    page.wait_for_function("() => document.activeElement.id == 'key'")
    enter(page, "k")
    tab_to(page, "Search items and users")
    enter(page, "paper")
    for name in ("Paper Boats (1998)", "Try it in a cart", "Add Northern Line (2004)"):
        tab_to(page, name)
        enter(page)
    assert page.url.endswith("/cart?with=2&with=4&model=distance")
    assert page.get_by_role("link", name="Remove").count() == 2


def test_each_page_is_styled_fits_a_phone_and_fetches_nothing(example, serve, page):
    wide = "<img src=x onerror=alert(1)>" + "W" * 80
    example.write_items([{"item_id": 1, "title": wide, "tags": [wide]}])
    example.rate(wide, 1, 5)
    example.tune(trials=2)
    example.start_experiment("distance", "tuned", users=10)
    address, fetched, complaints = str(serve().base_url), [], []
    page.on("request", lambda request: fetched.append(request.url))
    page.on("console", lambda message: complaints.append(message.text))
    page.set_viewport_size({"width": 360, "height": 700})
    paths = "/ /search /user?id=7 /item?id=1 /cart?with=1 /explain?user=3&item=3 /leaderboard"
    targets = [address + path for path in f"{paths} /experiment /sql?q=SELECT+*+FROM+items".split()]
    for target in targets:
        assert page.goto(target).ok
        assert page.evaluate("document.documentElement.scrollWidth") == 360, target
        assert page.evaluate("getComputedStyle(document.body).margin") == "0px"
        assert page.locator("h1").count() == 1 and page.locator("img").count() == 0
    assert (fetched, complaints) == (targets, [])


def test_a_page_of_another_site_can_neither_read_nor_write(example, serve, page, tmp_path):
    (tmp_path / "index.html").write_text("<title>Another site</title>")
    files = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    attempts = """async (to) => {
        const write = {method: "POST", mode: "no-cors", body: new Blob(['[{"user_id": 1}]'])};
        await fetch(`${to}/api/events`, write).catch(() => {});
        return fetch(`${to}/api/status`).then(answer => answer.status, () => "blocked");
    }"""
    http = serve()
    with ThreadingHTTPServer(("127.0.0.1", 0), files) as other:
        threading.Thread(target=other.serve_forever, daemon=True).start()
        page.goto(f"http://127.0.0.1:{other.server_port}")
        assert page.evaluate(attempts, str(http.base_url)) == "blocked"
        other.shutdown()
    assert example.status().events == 0
    assert 'seconds_count{route="none",status="403"} 2.0' in http.get("/metrics").text
