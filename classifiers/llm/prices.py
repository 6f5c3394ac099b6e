"""What a call costs, for the models whose list price is known."""

import re

# US dollars for a million tokens in, and for a million out.
_PRICES = {
    "claude-haiku-4-5": (1.0, 5.0),
    "claude-haiku-5-5": (0.1, 0.5),
}
_LONG_PROMPT_TOKENS = 100_000
_LONG_PROMPT_FACTORS = {"claude-haiku-5-5": 5}


def cost_of(model: str, input_tokens: int, output_tokens: int) -> float | None:
    """Return the cost in US dollars, or None if the model's price is not known."""
    name = re.sub(r"-\d{8}$", "", model)  # A dated snapshot costs what its model does.
    if name not in _PRICES:
        return None
    price_in, price_out = _PRICES[name]
    factor = _LONG_PROMPT_FACTORS.get(name, 1) if input_tokens > _LONG_PROMPT_TOKENS else 1
    return round(factor * (input_tokens * price_in + output_tokens * price_out) / 1e6, 9)
