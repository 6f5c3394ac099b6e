"""What the back ends and the drivers both know of each coding agent: how to read its events."""
