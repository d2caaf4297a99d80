# Claude Code and Codex, signed in as you, with their read-only web tools and nothing else.
# A member whose program is not installed is left out.
name: hosted
providers:
  claude-code:
    api: command
    command:
      - claude
      - -p
      - --output-format=stream-json
      - --verbose
      - --tools=WebFetch,WebSearch
      - --allowedTools=WebFetch,WebSearch
      - --strict-mcp-config
      - --setting-sources=
  codex:
    api: command
    command:
      - codex
      - exec
      - --json
      - --skip-git-repo-check
      - --ignore-user-config
      - --sandbox=read-only
      - --config=web_search="live"
      - --config=features.shell_tool=false
      - "-"
members:
  - {id: claude-code, provider: claude-code, roles: [shopper]}
  - {id: codex, provider: codex, roles: [shopper]}
