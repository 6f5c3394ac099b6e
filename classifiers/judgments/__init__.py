"""Small decisions about text. Each asks a model and has rules to fall back on; see `judge`."""

from classifiers.judgments.failure.service import is_service_error

__all__ = ["is_service_error"]
