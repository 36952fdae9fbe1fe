"""The pages of someone who is not logged in. Each says what happened, and has a button that leads on."""

from http import HTTPStatus

from starlette.responses import HTMLResponse

from firemap.ui.templating import render

HEADERS = {"Cache-Control": "no-store"}


class Screens:
    def __init__(self, site: str, link: str = "") -> None:
        """Every button begins a login that ends at `link`."""
        self.site = site
        self.link = link

    def log_in(self, status: int = HTTPStatus.OK) -> HTMLResponse:
        return self._show(status, "This site needs a login", "Use your organisation’s account.", "Log in")

    def provider_down(self) -> HTMLResponse:
        words = "Nobody can log in until it is back. Try again in a few minutes, or tell whoever runs this site."
        return self._show(HTTPStatus.SERVICE_UNAVAILABLE, "The login provider cannot be reached", words, "Try again")

    def unfinished(self) -> HTMLResponse:
        words = "It was cancelled, refused or too slow, or this browser keeps no cookies."
        return self._show(HTTPStatus.BAD_REQUEST, "The login did not finish", words, "Try again")

    def unverified(self, email: str) -> HTMLResponse:
        words = f"The login provider has not verified {email}. Verify it there, or ask whoever runs this site."
        return self._refusal("This address is not verified", words)

    def unlisted(self, email: str) -> HTMLResponse:
        return self._refusal("This account may not enter", f"{email} is not on this site’s list. Ask whoever runs it.")

    def no_address(self) -> HTMLResponse:
        words = "The login provider gave no e-mail address for it. Ask whoever runs this site."
        return self._refusal("This account may not enter", words)

    def logged_out_here_only(self) -> HTMLResponse:
        words = "The login provider could not be reached, so you may still be logged in there."
        return self._show(HTTPStatus.OK, "You are logged out of this site", words, "Log in")

    def _refusal(self, title: str, words: str) -> HTMLResponse:
        return self._show(HTTPStatus.FORBIDDEN, title, words, "Log in with another account", other_account=True)

    def _show(self, status: int, title: str, words: str, button: str, other_account: bool = False) -> HTMLResponse:
        page = render(
            "ui/login/templates/screen.html",
            title=title,
            words=words,
            button=button,
            site=self.site,
            link=self.link,
            other_account=other_account,
        )
        return HTMLResponse(page, status, HEADERS)


def closed() -> HTMLResponse:
    words = "Its login is not working, so nobody may enter. Whoever runs it will find the reason in the server’s log."
    page = render("ui/login/templates/closed.html", title="This site is closed", words=words)
    return HTMLResponse(page, HTTPStatus.SERVICE_UNAVAILABLE, HEADERS)
