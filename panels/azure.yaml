# An OpenAI model on Azure, and Claude on Microsoft Foundry. A member whose variables are unset is left out.
# Each model is a deployment's name. If yours have other names, copy this file.
# Prices are the model makers' list prices, in dollars per million tokens.
name: azure
providers:
  azure-openai:
    api: openai-responses
    base_url: ${AZURE_OPENAI_ENDPOINT}/openai/v1
    api_key_env: AZURE_OPENAI_API_KEY
  foundry:
    api: anthropic
    base_url: https://${ANTHROPIC_FOUNDRY_RESOURCE}.services.ai.azure.com/anthropic/v1
    api_key_env: ANTHROPIC_FOUNDRY_API_KEY
members:
  - id: sol
    provider: azure-openai
    model: gpt-6.2-sol
    roles: [shopper, trust, auditor]
    price: {input: 2, output: 10, cache_read: 0.10, cache_write: 2.50, as_of: 2027-01-02}
  - id: sonnet
    provider: foundry
    model: claude-sonnet-5-6
    roles: [shopper, trust, auditor]
    price: {input: 2, output: 10, cache_read: 0.10, cache_write: 2.50, as_of: 2027-01-02}
