"""The two public networks that help to outline and to teach parts. See docs/networks.md."""

from counterlens.core.networks.catalog import FEATURES, NETWORKS, OUTLINER, HelperNetwork, install_all

__all__ = ["FEATURES", "NETWORKS", "OUTLINER", "HelperNetwork", "install_all"]
