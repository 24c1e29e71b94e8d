import pytest

from recsql.web import access
from recsql.web.pages import PAGES

KEY = "pässword 1"
BEARER = {"authorization": f"Bearer {KEY}".encode()}
EVENT = [{"user_id": 1}]
SAME_ORIGIN = {"sec-fetch-site": "same-origin"}


@pytest.fixture
def locked(example, app_of):
    return app_of(example, KEY)


def every_route(http):
    schema = http.get("/openapi.json", headers=BEARER).json()["paths"]
    return [
        *((method, path) for path, methods in schema.items() for method in methods),
        *(("get", path) for path in (*PAGES, "/openapi.json", "/sign-out", "/docs", "/nothing")),
    ]


@pytest.mark.parametrize("sent", [{}, {"authorization": "Bearer no"}, {"cookie": "recsql=in.a.b"}])
def test_all_but_liveness_and_signing_in_need_the_key(locked, sent):
    routes = every_route(locked)
    statuses = {route: locked.request(*route, headers=sent).status_code for route in routes}
    assert statuses == dict.fromkeys(routes, 401) | {("get", "/healthz"): 200}
    assert len(routes) > 20 and locked.get("/sign-in").status_code == 200
    assert 401 not in {locked.request(*route, headers=BEARER).status_code for route in routes}


def test_a_browser_signs_in_goes_on_to_its_page_and_may_only_read(locked):
    asked = locked.get("/user?id=7", headers={"accept": "text/html"})
    assert asked.headers["location"] == "/sign-in?then=%2Fuser%3Fid%3D7"
    assert locked.post("/sign-in", data={"key": "no"}).status_code == 401 and not locked.cookies
    signed = locked.post("/sign-in", data={"key": KEY, "then": "/user?id=7"})
    assert signed.headers["location"] == "/user?id=7"
    assert (
        "HttpOnly" in signed.headers["set-cookie"] and "ssword" not in signed.headers["set-cookie"]
    )
    assert locked.get("/user?id=7").status_code == locked.get("/api/status").status_code == 200
    assert locked.post("/api/events", json=EVENT).status_code == 401
    locked.get("/sign-out")
    assert locked.get("/").status_code == 401


def test_a_cookie_ends_with_its_key_and_with_age(example, locked, app_of, monkeypatch):
    locked.post("/sign-in", data={"key": KEY})
    cookie = {"cookie": f"recsql={locked.cookies['recsql']}"}
    assert app_of(example, KEY).get("/", headers=cookie).status_code == 200
    assert app_of(example, "another").get("/", headers=cookie).status_code == 401
    monkeypatch.setattr(access, "COOKIE_SECONDS", -1)
    assert locked.get("/").status_code == 401


@pytest.mark.parametrize(
    "then", ["//other.test", "/\\other.test", "http://other.test", "/\r\nx: y"]
)
def test_signing_in_leads_to_no_other_site(locked, then):
    assert locked.post("/sign-in", data={"key": KEY, "then": then}).headers["location"] == "/"


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"host": "127.0.0.1:8000", "origin": "http://127.0.0.1:8000"}, 200),
        ({"host": "[::1]:8000"}, 200),
        ({"host": "other.test:8000"}, 403),
        ({"host": "localhost.other.test"}, 403),
        ({"host": "[nonsense"}, 403),
        ({"origin": "http://other.test"}, 403),
        ({"origin": "http://localhost:3000"}, 403),
        ({"origin": "null"}, 403),
        ({"host": "localhost", "origin": "http://localhost:3000"}, 403),
        ({"host": "localhost", "origin": "http://localhost:81", **SAME_ORIGIN}, 200),
        ({"host": "localhost", "origin": "http://other.test:81", **SAME_ORIGIN}, 403),
        ({"sec-fetch-site": "cross-site", "sec-fetch-dest": "script"}, 403),
        ({"sec-fetch-site": "same-site", "sec-fetch-dest": "iframe"}, 403),
    ],
)
def test_no_other_site_can_read_or_write(http, client, headers, status):
    read, write = (
        http.get("/api/status", headers=headers),
        http.post("/api/events", json=EVENT, headers=headers),
    )
    assert read.status_code == write.status_code == status
    assert client.execute("SELECT count(*) FROM events").fetchone() == (int(status == 200),)
    assert not [name for name in read.headers if name.startswith("access-control")]


def test_a_link_from_another_site_opens_a_page(http):
    followed = {"sec-fetch-site": "cross-site", "sec-fetch-dest": "document"}
    assert http.get("/", headers=followed).status_code == 200


def test_with_a_key_any_host_will_do_but_no_other_origin(locked):
    proxied = BEARER | {"host": "shop.test", "origin": "https://shop.test"}
    assert locked.get("/api/status", headers=proxied).status_code == 200
    assert (
        locked.get("/api/status", headers=proxied | {"origin": "https://x.test"}).status_code == 403
    )


@pytest.mark.parametrize(
    ("host", "origin", "status"),
    [
        ("shop.test", "https://shop.test:8443", 303),
        ("[::1]", "http://[::1]:8080", 303),
        ("shop.test", "https://other.test:8443", 403),
        ("shop.test:8443", "https://shop.test:9000", 403),
    ],
)
def test_signing_in_works_through_a_proxy_that_drops_the_port(locked, host, origin, status):
    headers = {"host": host, "origin": origin}
    assert locked.post("/sign-in", data={"key": KEY}, headers=headers).status_code == status
