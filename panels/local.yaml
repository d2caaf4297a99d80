# An OpenAI-compatible server on this computer, at llama.cpp's default port.
# For vLLM or Ollama, copy this file and set the port and the model's name.
name: local
providers:
  local:
    api: openai-chat
    base_url: http://127.0.0.1:8080/v1
    max_concurrency: 2
members:
  - id: local
    provider: local
    model: local
    roles: [shopper, trust]
    max_output_tokens: 1024
    price: {input: 0, output: 0}
