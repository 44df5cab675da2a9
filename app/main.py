"""What `panel serve app --address 127.0.0.1` runs, once for each visitor."""

from irt_explorer.shell import dashboard

dashboard().servable(title="IRT Explorer", location=False)
