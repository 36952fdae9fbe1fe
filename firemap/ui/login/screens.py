"""The pages of someone who is not logged in. Each says what happened, and has a button that leads on."""

from html import escape
from pathlib import Path
from string import Template

from starlette.responses import HTMLResponse

PAGE = Template(Path(__file__).with_name("screen.html").read_text(encoding="utf-8"))
HEADERS = {"Cache-Control": "no-store"}


class Screens:
    def __init__(self, site: str, link: str = "") -> None:
        """Every button begins a login that ends at `link`."""
        self.site = site
        self.link = link

    def log_in(self, status: int = 200) -> HTMLResponse:
        return self._show(status, "This site needs a login", "Use your organisation’s account.", "Log in")

    def provider_down(self) -> HTMLResponse:
        words = "Nobody can log in until it is back. Try again in a few minutes, or tell whoever runs this site."
        return self._show(503, "The login provider cannot be reached", words, "Try again")

    def unfinished(self) -> HTMLResponse:
        words = "It was cancelled, refused or too slow, or this browser keeps no cookies."
        return self._show(400, "The login did not finish", words, "Try again")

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
        return self._show(200, "You are logged out of this site", words, "Log in")

    def _refusal(self, title: str, words: str) -> HTMLResponse:
        return self._show(403, title, words, "Log in with another account", other_account=True)

    def _show(self, status: int, title: str, words: str, button: str, other_account: bool = False) -> HTMLResponse:
        fields = f'<input type="hidden" name="next" value="{escape(self.link)}">'
        if other_account:
            fields += '<input type="hidden" name="account" value="other">'
        form = f'<form action="{escape(self.site)}/auth/login">{fields}<button>{button}</button></form>'
        return HTMLResponse(PAGE.substitute(title=title, words=escape(words), form=form), status, HEADERS)


def closed() -> HTMLResponse:
    words = "Its login is not working, so nobody may enter. Whoever runs it will find the reason in the server’s log."
    form = '<button onclick="location.reload()">Try again</button>'
    return HTMLResponse(PAGE.substitute(title="This site is closed", words=words, form=form), 503, HEADERS)
