# One Google model, with a key from Google AI Studio.
# The price is the list price, in dollars per million tokens.
name: gemini
providers:
  google:
    api: gemini
    base_url: https://generativelanguage.googleapis.com/v1beta
    api_key_env: GEMINI_API_KEY
members:
  - id: flash
    provider: google
    model: gemini-3.8-flash
    roles: [shopper, trust, auditor]
    price: {input: 0.75, output: 3.75, cache_read: 0.075, as_of: 2027-01-02}
