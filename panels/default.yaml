# One Anthropic and one OpenAI model. A member whose key is unset is left out.
# Prices are the vendors' list prices, in dollars per million tokens. If yours differ, copy this file.
name: default
providers:
  anthropic:
    api: anthropic
    base_url: https://api.anthropic.com/v1
    api_key_env: ANTHROPIC_API_KEY
  openai:
    api: openai-responses
    base_url: https://api.openai.com/v1
    api_key_env: OPENAI_API_KEY
members:
  - id: sonnet
    provider: anthropic
    model: claude-sonnet-5-6
    roles: [shopper, trust, auditor]
    price: {input: 2, output: 10, cache_read: 0.10, cache_write: 2.50, as_of: 2027-01-02}
  - id: sol
    provider: openai
    model: gpt-6.2-sol
    roles: [shopper, trust, auditor]
    price: {input: 2, output: 10, cache_read: 0.10, cache_write: 2.50, as_of: 2027-01-02}
