"""The page at which a browser trades the key for a cookie, which lets it read."""

import re
from typing import Annotated

from fastapi import APIRouter, Form, Request, Response
from fastapi.responses import RedirectResponse

from recsql.web.access import COOKIE, COOKIE_SECONDS, SIGN_IN, Access
from recsql.web.render import page

_OWN_PAGE = re.compile(r"/[a-z]*(\?[!-~]*)?")


def routes(access: Access) -> APIRouter:
    router = APIRouter()

    @router.get(SIGN_IN)
    async def ask(request: Request, then: str = "/") -> Response:
        return page(request, "sign_in", {"then": then, "wrong": False})

    @router.post(SIGN_IN)
    async def sign_in(
        request: Request, key: Annotated[str, Form()] = "", then: Annotated[str, Form()] = "/"
    ) -> Response:
        if not access.is_key(key.encode()):
            return page(request, "sign_in", {"then": then, "wrong": True}, 401)
        response = RedirectResponse(then if _OWN_PAGE.fullmatch(then) else "/", 303)
        secure = request.headers.get("origin", "").startswith("https:")
        response.set_cookie(
            COOKIE, access.new_cookie(), COOKIE_SECONDS, secure=secure, httponly=True
        )
        return response

    @router.get("/sign-out")
    async def sign_out() -> Response:
        response = RedirectResponse(SIGN_IN, 303)
        response.delete_cookie(COOKIE)
        return response

    return router
