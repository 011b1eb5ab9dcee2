"""Open a built site's pages, noting everything that goes wrong."""

import re
from contextlib import contextmanager

DESKTOP = {"width": 1400, "height": 900}
PHONE = {"width": 375, "height": 740}


class Tab:
    """Fails on a script error, a missing file or a request to another host."""

    def __init__(self, context, site):
        self.site, self.faults, self.page = site, [], context.new_page()
        context.route(re.compile(f"^(?!{re.escape(site)})"), self._refuse)
        self.page.on("pageerror", lambda error: self.faults.append(str(error)))
        self.page.on("console", self._note)

    def _refuse(self, route):
        self.faults.append(f"outside request: {route.request.url}")
        route.abort()

    def _note(self, message):
        if message.type == "error":
            self.faults.append(f"{message.text} {message.location['url']}")

    def open(self, path):
        self.page.goto(self.site + path)
        self.page.evaluate("window.MathJax?.startup.promise.then(() => null)")  # slides load it
        return self.page

    def check(self):
        faults, self.faults = self.faults, []
        assert not faults, faults


@contextmanager
def new_tab(browser, site, viewport=DESKTOP, **options):
    with browser.new_context(viewport=viewport, reduced_motion="reduce", **options) as context:
        yield (tab := Tab(context, site))
    tab.check()


@contextmanager
def visit(browser, site, path, viewport=DESKTOP, **options):
    """Yield a typeset page in a tab of its own."""
    with new_tab(browser, site, viewport, **options) as tab:
        yield tab.open(path)


def first_result(page, query):
    """Put a query to the search page."""
    field = page.locator("article input[type=search]")
    field.fill(query)
    field.press("Enter")
    return page.locator("ul.search > li").first
