"""Take screenshots: python -m tests.browser.screenshot "page=missing&tab=data" out.png [QUERY OUT ...]"""

import argparse

from tests.browser.driver import Dashboard, chromium, serving


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pairs", nargs="+", metavar="QUERY OUT")
    parser.add_argument("--size", default="1366x768")
    parser.add_argument("--full", action="store_true", help="the whole length of the page")
    given = parser.parse_args()
    size = tuple(map(int, given.size.split("x")))
    with serving() as server, chromium() as browser:
        for query, path in zip(given.pairs[::2], given.pairs[1::2], strict=True):
            visitor = Dashboard(browser, f"{server.url}?{query}", size)
            try:
                visitor.wait(background=True).screenshot(path, given.full)
            finally:
                print(path, *visitor.problems, *server.new_errors(), sep="\n")
                visitor.close()


if __name__ == "__main__":
    main()
