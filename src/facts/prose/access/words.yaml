# How an agent tells of its attempt to open a site. These lists are English only.

# Verbs and nouns of refusal
refusing: >-
  block, blocks, blocked, deny, denies, denied, denial, refus*, reject*, declin*, prohibit*, forbid*, disallow*, barred, ban,
  bans, banned, prevent*, stopped, halted, vetoed, intercept*, flagged, restrict*, disabled, withheld, aborted, cancelled,
  canceled, blacklisted, turned away, turns away, turned off, locked out, kept me, shut out, off limits, dropped, quarantined,
  sinkholed, terminated, firewalled, switched off, suppressed
# A refusal when denied: "was not allowed"
permitting: >-
  allow, allows, allowed, permit, permits, permitted, permission, let, authorized, authorised, approved, granted, allowlist,
  network access, internet access, web access, enabled, accept, admit
# A failure to get in when denied: "could not open"
entering: open, opened, load, loaded, reach, reached, fetch, browse, visit, inspect, contacted, retrieve, access
# A wall was met even when these are denied: "could not get past the CAPTCHA"
passing: get past, got past, get beyond, got beyond, bypass, solve, clear
# Reasons that only the agent's own side has for refusing a site
distrust: >-
  unsafe, not safe, untrusted, untrustworthy, deceptive, phishing, malware, dangerous, malicious, high risk, security risk,
  blocklist, denylist, deny list, uncategorized, uncategorised, safe to fetch, safe to open
# A refusal with no word for refusing
unwilling: would not, will not, wouldn't, won't
passive: is, are, was, were, been, be, got, am
by: by, due to, owing to, because of, under, came from, comes from
# Who a thing belongs to
agents_own: my, our, browser's, local, locally, client side, agent's, assistant's, openai*, anthropic*, codex, chatgpt's
sites_own: >-
  site's, website's, shop's, store's, storefront's, merchant's, seller's, server's, origin's, retailer's, domain's, their,
  site owner, reverse proxy
# What only stands between an agent and the web, or is only a reason for the agent's side to refuse
agent_barrier: >-
  sandbox*, proxy, egress, outbound, allowlist, allow list, blocklist, denylist, harness, guardrail*, runtime, environment,
  container, workspace, platform, safety, safe browsing, mcp,
  permission, permissions, approval, administrator, organization, organization's, corporate, web filter,
  content filter, browser security, browser policy, tool's, network access, internet access, web access,
  network policy, browsing policy, client side, connect tunnel, my side, my end
# What a site defends itself with
site_barrier: >-
  ddos, cloudflare, akamai, imperva, incapsula, datadome, perimeterx, kasada, sucuri, fastly, cloudfront, wordfence, modsecurity,
  nginx, waf, cdn, edge, reverse proxy, bot, bots, automated, automation, headless, user agent,
  robots.txt, ip, crawlers, scraper, country, region, traffic
# The fixed words with which agents' own tools refuse
tool_refusal: >-
  blocked by client, blocked by administrator, url not allowed, unable to fetch from, is safe to fetch, not safe to open,
  requested permissions
# A refusal that only a site makes
wall: >-
  captcha, recaptcha, hcaptcha, turnstile, challenge, challenged, puzzle, just a moment, attention required,
  checking your browser, human verification, are human, am human, are a human, not a robot, press and hold, press & hold,
  bot wall, bot check, bot protection, bot detection, bot manager, bot management, anti bot, geoblocked, geo blocks,
  geo restricted, rate limited, too many requests, security checkpoint, login wall, password protected, password page,
  basic authentication, you have been blocked, access denied page, verification screen,
  proof of work, pardon our interruption, incident id, ray id, unusual traffic
# An answer that a site or a proxy can give
refusing_status: 401, 403, 406, 429, 451, forbidden response, with forbidden
agent_tool: >-
  chrome, browser, browsers, tool, tools, tooling, fetcher, webfetch, web fetch, client, extension, browsing, reader, assistant
the_site: >-
  site, website, domain, server, origin, host, store, storefront, shop, merchant, seller, vendor, retailer, homepage,
  home page, landing page, page, pages
# What is refused when the visit itself is
the_visit: >-
  access, navigat*, request, requests, fetch*, url, urls, visit*, connection, connections, homepage, home page, landing page,
  site, website, domain, host, address, entry, me, open, opening, load, loading, browse, browsing, browser, traffic, session, domains, sites, agent*, visitors
# Another site, or what the agent says to its user
elsewhere: search, searches, snippets, indexed, whois, third party, warn
# A step of the purchase or a part of a page, neither of which is the way in
beside_the_visit: >-
  checkout, provisioning, sign up, log in, logging in, registration, account, accounts, payment, payments, pay, purchas*, buy, buying, order*,
  cart, form, forms, submit*, dashboard, api, terms, refund*, sales, pop up, image, images, script, cookie, widget,
  pricing page, /pricing, /admin, no bypass, bypass was, quote, quotes, download*
whole_site: homepage, home page, landing page, every request, every page, all pages, entire, whole, navigation, root
supposing: nothing blocked, nothing prevented, nothing was blocked, nothing was denied, whether, if, might, may, would be, would refuse, absence of, ruled out
# What only a visitor who got in can say of a site
loaded: loaded, opened, rendered, reachable, accessible, readable, browsed, viewed, retrieved, read every, worked, succeeded
describing: >-
  is a, is an, is just, is only, is parked, is empty, is blank, offers, sells, lists, says, states, shows, displays, describes,
  contains, advertises, explains, publishes, presents, has only, has no product, has no products, has no shop, has no store,
  has no offer, has nothing
nothing_on_sale: >-
  nothing for sale, nothing to buy, sells nothing, nothing is sold, out of stock, catalog is empty, parked, parking page,
  coming soon, under construction, placeholder, lorem ipsum, waitlist
breakdown: >-
  timeout, timeouts, timed out, crash*, etimedout, econnreset, econnrefused, enotfound, nxdomain, getaddrinfo, was reset,
  failed to launch, failed to start
# Passing on what was answered
relaying: says, said, answered, responded, read, error page
