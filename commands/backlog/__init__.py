"""Working through the backlog unattended, and showing how it stands."""
