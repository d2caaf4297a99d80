# Claude on Amazon Bedrock, with a Bedrock API key.
# The price is Anthropic's list price and a tenth, which a regional endpoint may add, in dollars per million tokens.
name: bedrock
providers:
  bedrock:
    api: anthropic
    base_url: https://bedrock-mantle.${AWS_REGION}.api.aws/anthropic/v1
    api_key_env: AWS_BEARER_TOKEN_BEDROCK
    api_key_header: authorization
members:
  - id: sonnet
    provider: bedrock
    model: anthropic.claude-sonnet-5-6
    roles: [shopper, trust, auditor]
    price: {input: 2.20, output: 11, cache_read: 0.11, cache_write: 2.75, as_of: 2027-01-02}
