# One Anthropic and one OpenAI model. A member whose key is unset is left out.
# To use --budget, copy this file and give each member your account's price:
#   price: {input: DOLLARS, output: DOLLARS}   # per million tokens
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
    roles: [shopper, trust]
  - id: sol
    provider: openai
    model: gpt-6.2-sol
    roles: [shopper, trust]
