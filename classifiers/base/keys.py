"""The earlier name of `hide_secrets`."""

from classifiers.base.secrets import hide_secrets as hide_keys

__all__ = ["hide_keys"]
