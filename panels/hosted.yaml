# Claude Code and Codex, signed in as you, with their read-only web tools and nothing else.
# They read pages that anyone can write, so they get no connected accounts, and keep no transcript.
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
      - --disallowedTools=mcp__*
      - --strict-mcp-config
      - --setting-sources=
      - --no-session-persistence
  codex:
    api: command
    command:
      - codex
      - exec
      - --json
      - --ephemeral
      - --skip-git-repo-check
      - --ignore-user-config
      - --sandbox=read-only
      - --config=web_search="live"
      # Most of these are on by default. "apps" is the account's connectors, such as mail and drive.
      - --config=features.apps=false
      - --config=features.browser_use=false
      - --config=features.computer_use=false
      - --config=features.hooks=false
      - --config=features.image_generation=false
      - --config=features.memories=false
      - --config=features.multi_agent=false
      - --config=features.plugins=false
      - --config=features.shell_tool=false
      - --config=features.view_image=false
      - "-"
members:
  - {id: claude-code, provider: claude-code, roles: [shopper]}
  - {id: codex, provider: codex, roles: [shopper]}
