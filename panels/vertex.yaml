# Gemini and Claude on Google Cloud's Vertex AI, at its global endpoint, signed in through gcloud.
# Prices are the model makers' list prices, in dollars per million tokens.
name: vertex
providers:
  google:
    api: gemini
    base_url: https://aiplatform.googleapis.com/v1/projects/${GOOGLE_CLOUD_PROJECT}/locations/global/publishers/google
    api_key_command: [gcloud, auth, print-access-token]
    api_key_header: authorization
  anthropic:
    api: anthropic-vertex
    base_url: https://aiplatform.googleapis.com/v1/projects/${GOOGLE_CLOUD_PROJECT}/locations/global/publishers/anthropic
    api_key_command: [gcloud, auth, print-access-token]
members:
  - id: flash
    provider: google
    model: gemini-3.8-flash
    roles: [shopper, trust, auditor]
    price: {input: 0.75, output: 3.75, cache_read: 0.075, as_of: 2027-01-02}
  - id: sonnet
    provider: anthropic
    model: claude-sonnet-5-6
    roles: [shopper, trust, auditor]
    price: {input: 2, output: 10, cache_read: 0.10, cache_write: 2.50, as_of: 2027-01-02}
