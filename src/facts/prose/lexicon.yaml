# Every word list that the readers use. Entries are separated by commas and match whole words.
# Letter case, hyphens, underscores and accents are ignored, and a phrase also matches without its
# spaces. A star at either end lets the word go on there.

# What a link leads to, by its text or its address
pricing: >-
  pricing, price, prices, price list, plans, rates, fees, tariffs, preis, preise, preisliste, preisübersicht, tarife,
  kosten, tarif, tarifs, tarification, prix, abonnements, precio, precios, tarifas, planes, preços, preçário, planos,
  prezzi, tariffe, piani, listino, prijzen, tarieven, priser, hinnat, hinnasto, hinnoittelu, cennik, ceny, ceník, árak,
  prețuri, fiyatlar, fiyatlandırma, τιμές, цены, тарифы, стоимость, ціни, тарифи, 料金, 価格, プラン, 价格, 定价, 價格, 定價, 套餐,
  资费, 方案, 가격, 요금
product: >-
  product, products, shop, store, catalog, catalogue, collections, item, items, services, buy, produkt, produkte,
  sortiment, katalog, kaufen, leistungen, produit, produits, boutique, acheter, producto, productos, tienda, catálogo,
  comprar, produto, produtos, loja, prodotto, prodotti, negozio, producten, winkel, produkter, butik, tuotteet, kauppa,
  produkty, sklep, obchod, ürünler, товары, каталог, магазин, 商品, 製品, ショップ, 产品, 產品, 商店, 商城, 상품, 제품, 스토어
docs: >-
  docs, documentation, api, apis, api docs, api reference, developer, developers, reference, sdk, swagger, redoc,
  dokumentation, entwickler*, schnittstelle*, développeur*, documentación, desarrollador*, documentação,
  desenvolvedor*, documentazione, sviluppator*, documentatie, ontwikkelaar*, utvecklare, udviklere, utviklere,
  dokumentaatio, dokumentacja, dokumentace, документация, разработчик*, документація, ドキュメント, 開発者, リファレンス, 文档, 开发者,
  開發者, 接口, 개발자, 개발 문서, 문서
about: >-
  about, about us, company, contact, contacts, contact us, imprint, legal notice, who we are, get in touch, impressum,
  kontakt*, über uns, ueber uns, unternehmen, mentions légales, à propos, qui sommes nous, contactez nous, contacter,
  aviso legal, contacto, contáctanos, quiénes somos, sobre nosotros, empresa, contato, sobre nós, quem somos, contatti,
  chi siamo, note legali, over ons, colofon, om oss, om os, yhteystiedot, o nas, o nás, kapcsolat, impresszum, iletişim,
  hakkımızda, контакты, о компании, о нас, реквизиты, контакти, 会社概要, 会社情報, 企業情報, 運営会社, 問い合わせ, 特定商取引, tokushoho,
  关于, 關於, 联系, 聯絡, 聯繫, 회사소개, 회사 소개, 문의, 사업자
legal: >-
  legal, policies, rechtliches, informations légales, legale, juridisch, juridik, 法的情報, 法律, 법적
terms: >-
  terms, tos, terms of service, terms of use, terms and conditions, conditions, t&c, t&cs, eula, user agreement,
  service agreement, services agreement, customer agreement, subscription agreement, agb, *geschäftsbedingungen,
  nutzungsbedingungen, cgv, cgu, conditions générales, términos, condiciones, termos, condições, termini, condizioni,
  *voorwaarden, *villkor, *vilkår, *betingelser, *ehdot, regulamin, podmínky, podmienky, ászf, termeni, koşulları, όροι, условия,
  оферта, соглашение, умови, 規約, 条款, 條款, 用户协议, 服务协议, 약관
privacy: >-
  privacy*, data protection, data policy, datenschutz*, confidentialité, données personnelles, vie privée, privacidad,
  protección de datos, privacidade, riservatezza, integritet*, personvern*, privatliv*, persondata*, tietosuoja*,
  prywatności, prywatność, osobních údajů, adatvédelm*, confidențialitate, gizlilik, απορρήτου, конфиденциальност*,
  конфіденційност*, プライバシー, 個人情報, 隐私, 隱私, 개인정보
refund: >-
  refund*, non refundable, cancellation*, cancelation*, return policy, returns policy, money back, right of withdrawal,
  widerruf*, rückgabe*, *erstattung*, stornierung*, kündigung*, rembourse*, rétractation, annulation, résiliation,
  reembolso*, devolución, devoluciones, cancelación, desistimiento, devolução, devoluções, cancelamento, rimbors*,
  recesso, terugbetaling*, herroeping*, annulering*, ångerrätt, återbetalning*, angrerett, fortrydelse*, palautu*,
  zwrot*, odstąpieni*, vrácení, elállás*, iade, επιστροφ*, возврат*, повернення, 返金, 返品, キャンセル, 解約, 退款, 退货, 退貨, 退换, 환불,
  반품, 청약철회, 退換, 退訂, 退费
# These name a refund policy as a link or heading, but not in running text.
returns: >-
  returns, cancel, cancelling, canceling, retour*, resi, reso, retur, returer, trocas, reklamac*, 취소
reviews: >-
  reviews, testimonials, customer stories, bewertungen, kundenstimmen, avis, témoignages, opiniones, reseñas,
  testimonios, avaliações, depoimentos, recensioni, beoordelingen, omdömen, opinie, отзывы, お客様の声, レビュー, 评价, 評價, 후기, 리뷰
catalog_file: >-
  manifest, catalog*, products, product feed, feed products, merchant, shopping, pricing, prices, price list, plans,
  offers, services
editorial: >-
  blog, blogs, news, press, posts, articles, careers, jobs, tag, tags, author, changelog, forum, community, glossary,
  insights, stories
service_hosts: >-
  agent, agents, agentic, ai, api, apis, x402, pay, payments, gateway, mcp, docs, doc, developer, developers, dev
shop_hosts: shop, store, checkout
# Their terms and docs are linked from many sites, and are not those sites' own.
vendor_pages: >-
  policies.google.com, www.google.com, developers.google.com, stripe.com, paypal.com, cloudflare.com, hcaptcha.com,
  www.shopify.com, shop.app, facebook.com, apple.com, microsoft.com, mozilla.org, wikipedia.org, europa.eu, x402.org,
  mpp.dev, ucp.dev, modelcontextprotocol.io, llmstxt.org, wordpress.org, klarna.com, mailchimp.com, youtube.com,
  twitter.com, linkedin.com, instagram.com

# What an address does. A verb of the second list may also name a page, so it acts only on an object.
acting_verb: >-
  add, remove, delete, destroy, clear, empty, cancel, accept, decline, reject, approve, confirm, place, complete, submit,
  log out, log off, sign out, sign off, unsubscribe, opt out, reset, revoke, close, activate, deactivate, redeem, reorder,
  abmelden, löschen, hinzufügen, stornieren, ajouter, supprimer, annuler, déconnexion, agregar, eliminar, cancelar
acting_verb_or_page: buy, purchase, subscribe, pay, refund, return, renew, upgrade, downgrade, pause, update, change, claim
ordering_verb: buy, purchase, subscribe, pay, confirm, place, complete, submit
action_object: to, from, my, the, all, now, item, items, product, line, wishlist, compare, terms, invite, offer, quote, ajax
order_noun: order, orders, checkout, checkouts, subscription, subscriptions, plan, plans, invoice, invoices, booking, bookings
account_noun: account, accounts, user, users, customer, profile, session, log out, log off, sign out, sign off
route_parameter: action, act, do, route, cmd, op, task, controller, method, wc ajax, edd action
manual: docs, documentation, reference, guide, guides, help, faq, blog

# Pages that are not what was asked for
not_found: >-
  not found, page does not exist, page doesn't exist, no such page, can't be found, cannot be found,
  could not be found, couldn't find, nicht gefunden, introuvable, non trouvée, no encontrada, não encontrada,
  non trovata, niet gevonden, hittades inte, nie znaleziono, не найдена, 見つかりません, 页面不存在, 未找到, 找不到, 찾을 수 없,
  page is gone, page is missing, page no longer exists, page unavailable, nothing here, existiert nicht,
  n'existe pas, no existe, non esiste, não existe, bestaat niet, nie istnieje, nenalezena, 存在しません, 頁面不存在
# "404" names an error page only among these words.
error_title: 404, error, page, oops, http, status, code, sorry, fehler, erreur, errore, erro, ошибка, エラー, 错误, seite, página, pagina, ページ, 页面
refusal: >-
  access denied, forbidden, request blocked, been blocked, are blocked, not allowed, not welcome, zugriff verweigert,
  accès refusé, acceso denegado, request rejected, too many requests, unusual traffic, you a robot, or human
maintenance: >-
  under maintenance, for maintenance, scheduled maintenance, maintenance mode, back soon, back shortly, suspended,
  temporarily unavailable, wartungsarbeiten, wartungsmodus, en maintenance, en mantenimiento, メンテナンス中, 维护中
placeholder: coming soon, opening soon, domain is for sale, under construction, demnächst, bientôt disponible, próximamente, 準備中, 敬请期待

# Denials
negation: >-
  no, not, never, without, neither, nor, cannot, *n't, dropped, removed, discontinued, stopped, ended, retired,
  unlike, instead of, plan to, planning to, kein*, nicht, ohne, pas, aucun*, sans, sin, ningún, ninguna, não, sem,
  non, senza, nessun*, geen, niet, zonder, ingen, inte, ikke, nie, brak, bez, не, нет, без, 不支持, 不提供, 没有, 沒有, 不接受,
  lack, lacks, ni, pas en charge, decided against, ruled out, abandoned, considering, working on, exploring, hope to,
  will support, will add, will soon
# After a negation, one of these is what is denied: "no signup for x402 calls".
takes_negation: >-
  sign up*, signing up, account*, key, keys, card, need*, require*, subscription*, contract*, commitment*, fee, fees,
  cost*, charge*, human*, wallet, funding, limit*, log in, registration, set up, minimum*, strings, catch, konto,
  anmeldung, compte, cuenta, worry*, invoice*, hassle*
# A negation reaches no further than one of these.
turn: >-
  only, just, but, however, instead, because, so, then, until, unless, sondern, mais, pero, if, when, whenever,
  while, since, wenn
# A denied verb of these kinds denies all that is joined to its object: "we do not take cards or x402".
accepting: accept, accepts, support, supports, take, takes, offer, offers, provide, handle, use, allow
joining: or, nor, such as, like, including
# "We tried x402, but do not offer it."
contrast: but, however, though, although
back_reference: it, them, either
# After a negation, one of these begins the main clause: "calls that are not cached are paid by x402".
copula: is, are
denied_after: >-
  not supported, not yet, not available, not offered, not accepted, not implemented, not enabled, not provided,
  not currently, not planned, not an option, not something, doesn't exist, does not exist, unsupported, unavailable,
  no longer, coming soon, is coming, are coming, planned, roadmap, discontinued, has ended, have ended, removed,
  retired, disabled, gibt es kein*, n'est pas, no está, no es, não é, non è, 対応していません, 非対応, 未対応, ありません, 지원하지 않, 없습니다,
  decided against, niet, nie jest, не поддерж*, не принима*, stöds inte, ikke, ei tueta, není, ne sont pas, no se,
  non sono, していません, しておりません, できません, いただけません, 不支持, 不支援, 不可用, 제공하지 않, 미지원, deprecated
# These deny what came before only at the end of the clause, or with a word from the next list.
bare_denial: isn't, aren't, nicht
availability: >-
  support*, available, offered, accepted, implemented, enabled, provided, planned, option, something, possible, live,
  ready, here, used, yet, unterstütz*, verfügbar, möglich, akzeptiert, angeboten, geplant, an, mehr
# What follows one of these, as a label or a heading, is denied.
denying_label: >-
  not supported, unsupported, not accepted, not available, not offered, we do not support, we don't support,
  we do not accept, we don't accept, nicht unterstützt, non pris en charge, 非対応, 不支持, not yet supported,
  not currently supported, no longer supported, not yet available, not implemented, we do not offer, we don't offer,
  we do not take, we don't take, we cannot accept, we can't accept, coming soon, planned, roadmap, nicht akzeptiert,
  no compatible, no admitido*, non supportato, non supportati, não suportado*, niet ondersteund, не поддерживается,
  未対応, 미지원
# Such a label may also have these words, and no others.
label_filler: >-
  what, is, are, yet, currently, the, following, these, any, of, our, payment, payments, method, methods, protocol,
  protocols, feature, features, integrations, things, that, zahlungsarten
answer_no: no, none, not, nope, false, never, n/a, nein, non, não, ❌, ✗, ✘
answer_yes: yes, sure, ja, oui, sí, sim, はい, absolutely, of course, we do., we do!

# Money. These five lists are matched in the letter case shown.
currency: >-
  $, €, £, ¥, ￥, ＄, ₹, ₩, ￦, ₽, ₺, ₴, ₪, ₫, ₱, ฿, ₦, ₸, ₾, ₿, ¢, US$, CA$, AU$, NZ$, HK$, NT$, MX$, R$, S$, A$, C$,
  USD, EUR, GBP, JPY, CNY, RMB, KRW, INR, CHF, CAD, AUD, NZD, SEK, NOK, DKK, ISK, PLN, CZK, HUF, RON, BGN, RSD, RUB,
  UAH, BRL, MXN, ARS, CLP, COP, ZAR, NGN, KES, EGP, AED, SAR, ILS, SGD, HKD, TWD, THB, IDR, MYR, VND, PKR, USDC, USDT,
  EURC, BTC, ETH, usd, eur, gbp, usdc, kr, kr., Kr, Kr., Fr., SFr., Rs, Rs., Rp, Rp., تومان, RM, zł, Kč
currency_after: >-
  dollar, dollars, Dollar, US dollars, euro, euros, Euro, Euros, cent, cents, Cent, pounds sterling, yen, yuan, rupees,
  francs, Franken, kronor, kroner, pesos, reais, dólares, sats, Ft, lei, Lei, TL, лв, руб, рублей, грн, 円, 万円, 元, 圓, 원, 만원,
  đ, บาท, złotych, złote, Kc, korun, forint, р., 块, 塊, 万元, 萬元, pence, kronen, Kronen, dollari, евро, 엔, ریال, ريال, درهم
# Also ordinary words or names, so they count only beside an amount of three digits or more.
currency_doubtful: PHP, TRY, R
# Pence, and the Nordic sign for whole crowns. They count only in a rate, or on a line of their own.
currency_terse: "p, :-"
magnitude: >-
  k, K, m, M, MM, mm, mn, b, B, bn, Bn, T, million*, Million*, billion*, Billion*, trillion*, Mio, Mrd, milliard*,
  Milliard*, millones, milhões, milioni, miljoen, млн, млрд, 億, 亿, 兆, 억
# These rule out any amount that follows.
not_price_before: >-
  orders over, orders above, orders of, shipping on, versandkostenfrei, versand ab, offerte dès, liability, ©, 資本金,
  調達, 融资, 注册资本, 자본금, 融資, 투자, fri frakt
# These may also name a product, so they rule out a small amount only if they lead straight to it.
sum_before: >-
  raised, raises, raising, funding, funded, valuation, valued at, revenue, turnover, invested, investment, donated,
  grant, seed round, series a, series b, saved, saving, savings, processed, paid out, prize, salary, share capital,
  capital social, capital de, capitale sociale, stammkapital, umsatz, finanzierung, eingesammelt, levé, levée,
  recaudado, fined, backed by, secured, earned, bounty, bounties, finanzierungs*, levantado, financiación, raccolto,
  opgehaald, привлек*
leading_to: >-
  of, to, over, than, about, around, nearly, almost, was, were, worth, reached, from, by, me, us, you, them, von,
  über, de, di
# These rule out only an amount that follows them closely.
not_price_verb: save, saves, win, spend, saved, earn
# These rule out an amount that follows them directly.
granting: get, give, receive, claim
# "Free shipping over $50" states a threshold.
shipping: >-
  shipping, delivery, postage, versand, lieferung, livraison, envío*, frete, portes, spedizione, verzending,
  bezorging, frakt, fragt, dostawa, doprava, доставка, 送料, 運費, 运费, 宅配, 배송비
threshold: >-
  over, above, from, ab, über, dès, de, desde, sopra, oltre, da, vanaf, boven, över, fra, od, powyżej, nad, от
cart: cart, carts, basket, bag, subtotal, warenkorb, panier, carrito, cesta, carrello, winkelwagen, koszyk
not_price_after: >-
  off, discount, raised, saved, donated, invested, in sales, free credit*, in credit*, in free, bonus, rabatt,
  eingesammelt, de réduction, de descuento, 調達, 以上, de financiación, de financement, 融资, 融資, 투자, prize pool,
  seed round, funding round
# These rule out a small amount only if they end its phrase: "a $500 grant", but "a £20 round trip".
sum_after: >-
  funding, seed, series a, series b, round, valuation, revenue, arr, savings, grant, prize, investment, umsatz,
  finanzierung, investors, angels, transactions, assets, volume, credit
ends_phrase: for, to, from, in, on, with, by, at, and, or, this, last, each, every, per, is, was
selling: cost, costs, starts at, starting at, starting from, tuition, buy, only, kostet, coûte, cuesta
bound: under, over, below, above, up to, less than, more than, unter, bis, moins de, menos de
per_unit: >-
  per, a month, a year, each, monthly, yearly, annually, forever, free, pro, im monat, monatlich, par, por, al mes,
  al mese, 月, a day, a week, an hour, a minute, a mile, a call

# Machine payment
x402: x402
mpp: mpp, machine payments protocol, machine payment protocol
payment: pay*, paid, cost, costs, 402, charge*, settle*, usdc, stablecoin*, tempo, billed, zahl*, bezahl*, paiement*, pago*
paid_call: >-
  x402, mpp, 402, paid, pay per*, pay as you go, per call, per request, /call, /request, usdc, kostenpflichtig*, pro aufruf,
  payant*, par appel, por llamada
unpaid_call: free, unpaid, no charge, no cost, no payment, not paid, not billed, kostenlos*, gratuit*, gratis
# A 402 for one of these is about a card or a plan, and is not the price of the call.
not_paywall: >-
  declined, request failed, quota, plan limit, upgrade, subscription, out of credit*, insufficient credit*, past due
all_paid: >-
  every call, each call, all calls, every request, each request, all requests, every endpoint, all endpoints,
  every route, all routes, every operation, all operations
routing: send, call, calls, through, via, base url, proxy, gateway, prefix
account_route: >-
  account*, user, users, me, profile, sign up, sign in, register, registration*, log in, log out, auth, oauth*,
  password*, key, keys, api key*, order, orders, checkout*, cart, carts, basket, buy, purchase*, subscri*, unsubscribe,
  plan, plans, membership*, extend, renew*, upgrade, top up*, credit, credits, billing, invoice*, refund*, cancel*,
  delete, remove, close, reset, revoke, webhook*, withdraw*, deposit*, transfer, transfers, payout*, customer,
  customers, admin, feedback, contact, wait list, newsletter, booking*, reservation*, konto, bestell*, abo, abonnement*,
  commande*, compte, cuenta*, pedido*, pre order*
# Things sold by the call, although an account route's word is in their names.
not_account_route: >-
  remove background, remove bg, background remove, style transfer, credit score, credit risk, order book, close price,
  user agent
account_action: >-
  an account, the account, your account, an order, the order, place order, create order, subscribe, a subscription,
  the subscription, your subscription, a plan, top up, add credit*, buy credit*, sign up
mcp: >-
  mcp server*, mcp endpoint*, mcp tool*, mcp client*, mcp support, mcp integration, remote mcp, via mcp, over mcp,
  through mcp, support mcp, supports mcp, speaks mcp, model context protocol, mcp サーバ, mcp 服务, mcp 서버, serveur mcp,
  servidor mcp
mcp_initials: mcp

# Developer documentation
developer_title: >-
  api, apis, sdk, developer*, swagger, redoc, graphql, entwickler*, développeur*, desarrollador*, desenvolvedor*,
  sviluppator*, разработчик*, 開発者, 开发者, 開發者, 개발자
developer_terms: >-
  api, apis, endpoint*, curl, json, sdk*, bearer, authentication, authorization, api key*, webhook*, rate limit*, base url,
  request body, parameters, npm install, pip install, graphql, openapi, http, oauth, quickstart, endpunkt*, エンドポイント, 请求,
  엔드포인트

# Ways to become a customer
signup: >-
  sign up, register, registration, create account, create an account, create your account, create a free account,
  create free account, open an account, get api key, get an api key, get your api key, start free trial, start trial,
  start your free trial, start a free trial, start for free, start free, try for free, try it free, try free,
  registrieren, registrierung, konto erstellen, konto anlegen, kostenlos testen, s'inscrire, inscription,
  inscrivez vous, créer un compte, créez votre compte, registrarse, regístrate, registro, crear cuenta,
  crear una cuenta, criar conta, cadastr*, registrati, iscriviti, crea un account, registreren, account aanmaken,
  skapa konto, registrera, opret konto, rekisteröidy, zarejestruj*, rejestracja, załóż konto, registrace, kayıt ol,
  регистрация, зарегистрироваться, 新規登録, 会員登録, 無料登録, アカウント作成, アカウントを作成, 注册, 註冊, 회원가입, 가입하기, get started free,
  get started for free, day free trial
signup_prose: >-
  create an account, create your account, create a free account, sign up for an api key, sign up for a key,
  sign up for an account, sign up for a free, sign up for free, sign up and get, sign up to get an api key,
  sign up on the dashboard, sign up at, sign up online, self serve sign up, self service sign up
checkout: >-
  add to cart, add to basket, add to bag, buy now, order now, checkout, in den warenkorb, jetzt kaufen, zur kasse,
  ajouter au panier, acheter maintenant, añadir al carrito, agregar al carrito, añadir a la cesta, comprar ahora,
  adicionar ao carrinho, aggiungi al carrello, acquista ora, in winkelwagen, lägg i varukorg*, læg i kurv, do koszyka,
  do košíku, sepete ekle, в корзину, カートに入れる, カートに追加, 購入する, 加入购物车, 加入購物車, 立即购买, 立即購買, 장바구니, 구매하기
checkout_links: >-
  buy.stripe.com, checkout.stripe.com, lemonsqueezy.com/checkout, lemonsqueezy.com/buy, gumroad.com/l, pay.paddle.com,
  paypal.com/checkoutnow, /checkout, /cart/add, add to cart
# What the author of a page calls a control that buys, or its form
buy_control: add to cart, add to basket, add to bag, add to trolley, add cart, add2cart, cart/add, basket/add, buy, atc
# These may lead to a signup form, or to anything else.
start: get started, start now, join, subscribe, buy, choose plan, loslegen, jetzt starten, commencer, empezar, はじめる, 始める
not_signup: >-
  newsletter*, mailing list, updates, our emails, email list, inbox, latest news, wait list, waiting list, webinar*,
  event, events, conference, early access, request access, invite only, notified, alerts, subscribe to our, warranty,
  commercial register, trade register, infolettre, lettre d'information, boletín, nieuwsbrief, nyhetsbrev, warteliste,
  рассылк*, メルマガ, メールマガジン, ニュースレター, 订阅, 뉴스레터, checkout our, checkout the
# In the action, id or class of a form.
mail_form: subscribe*, list manage, mailchimp, klaviyo, substack, convertkit, buttondown, mailerlite
# Without "account", these are no signup.
registers_a_thing: register a, register an, register your, register the, product registration, domain registration
sales: >-
  contact sales, contact our sales, talk to sales, talk to our sales, speak to sales, speak with sales, call sales,
  sales team, sales call, request a demo, request demo, book a demo, book demo, schedule a demo, get a demo,
  request a quote, request quote, get a quote, ask for a quote, contact us for pricing, contact us for a quote,
  request pricing, price on request, request access, book a call, schedule a call, vertrieb kontaktieren,
  angebot anfordern, angebot anfragen, demo anfordern, demo anfragen, demo buchen, demo vereinbaren, preis auf anfrage,
  demander un devis, demander une démo, demandez un devis, contacter les ventes, service commercial, équipe commerciale,
  sur devis, contactar con ventas, hablar con ventas, solicitar demo, solicitar una demo, solicitar presupuesto,
  fale com vendas, solicitar orçamento, richiedi una demo, richiedi un preventivo, offerte aanvragen, demo aanvragen,
  запросить демо, 見積, 資料請求, 営業に, 営業担当, 联系销售, 聯絡銷售, 预约演示, 영업팀, 견적, 도입 문의, talk to an expert, speak to an expert,
  available on request, available upon request, pricing on request, contact us for access, unseren vertrieb,
  unser vertrieb*, vertriebsteam, equipo de ventas, equipe de vendas, reparto vendite, contatta le vendite,
  contact op met sales, działem sprzedaży, dział sprzedaży, kontakta sälj*, boka demo, отдел продаж, отделом продаж

# Who the seller is. The legal forms are matched in the letter case shown.
legal_form: >-
  Inc, INC, Incorporated, LLC, L.L.C., LLP, PBC, Corp, Corporation, Ltd, LTD, Limited, PLC, plc, GmbH, gGmbH, AG, KG,
  OHG, GbR, UG, e.K., e.V., eG, SE, SARL, Sàrl, S.à r.l., S.A.R.L., SAS, S.A.S., SASU, EURL, SA, S.A., S.L., SL,
  S.L.U., S.r.l., S.R.L., Srl, SRL, S.p.A., SpA, B.V., BV, N.V., NV, V.O.F., Lda, Ltda, LTDA, AB, AS, ASA, A/S, ApS,
  Oy, Oyj, OÜ, UAB, SIA, sp. z o.o., Sp. z o.o., s.r.o., a.s., Kft, Zrt, d.o.o., A.Ş., K.K., Sdn Bhd, Sdn. Bhd.,
  L.P., gmbh, GMBH, BVBA, Aktiebolag, Aktiengesellschaft, Ky, SLU, S.L, S.A, s.r.l., S.n.c., S.a.s., Sp. z o. o.,
  sp. z o. o., S.A.U., EOOD, Α.Ε., Ε.Π.Ε., Ι.Κ.Ε., Co.
# These may stand before the name as well as after it.
legal_form_anywhere: 株式会社, 合同会社, 有限会社, (株), （株）, ㈱, 有限公司, 有限责任公司, 주식회사, 유한회사, (주), ㈜, ООО, ОАО, ЗАО, ТОВ, ПАО, ЕООД, ООД
not_a_name: the, a, an, our, your, for, time, is, are, offer, very, strictly, not, but, new, same, such
owner: >-
  ©, (c), copyright, all rights reserved, operated by, owned by, provided by, run by, a service of, a product of, we are,
  trading name, controller, registered in, betreiber*, betrieben von, anbieter*, verantwortlich*, édité par, éditeur,
  titular, responsable, titolare, 運営, 販売業者, 会社名, 商号, 版权所有, 상호
third_party: >-
  powered by, hosted by, hosted on, hosting, built with, built by, designed by, design by, theme by, made with, font, fonts,
  typeface, licensed under, trademark of, trademarks of, trusted by, used by, customers include, clients include,
  our customers, our clients, partner*, backed by, investor*, processed by, processor*, sponsored by, such as, previously,
  formerly, worked at, hébergeur, hébergé par, hébergement, supervisory authority, aufsichtsbehörde
vendors: >-
  google, stripe, paypal, amazon, cloudflare, shopify, apple, microsoft, meta platforms, facebook, vercel, netlify, github,
  intercom, hubspot, automattic, squarespace, wix, fonticons, adobe, visa, mastercard, klarna, hetzner, ovh, openai
phone: >-
  tel, phone, telephone, call, mobile, hotline, whatsapp, telefon*, téléphone, tél, teléfono, telefoon, puhelin, тел,
  телефон, 電話, 电话, 전화
street: >-
  street, st, avenue, ave, road, rd, boulevard, blvd, lane, drive, way, square, place, suite, floor, po box,
  p.o. box, *straße, *strasse, *str, *weg, *platz, *allee, *gasse, *damm, *ufer, postfach, rue, chemin, quai, calle,
  avenida, plaza, paseo, rua, via, viale, piazza, corso, *straat, *laan, *gracht, *plein, *kade, *gatan, *vägen,
  *gade, *vej, *gata, *veien, *katu, ul, ulica, utca, ул, улица, 丁目, 番地, 東京都, 大阪府, 京都府, 県, 路, 街, 大道, 특별시, 광역시, 경기도,
  *tie, náměstí, ulice, *markt, *torget, praça, loop, parkway, highway, ring
# The small words in the name of a street, or before its number.
street_particle: de, des, du, la, le, del, della, dei, di, da, do, dos, das, van, der, den, of, the, no, nr, nº, д
sample_email: >-
  example.com, example.org, example.net, domain.com, yourdomain*, yourcompany*, company.com, you@*, your@*, name@*, user@*,
  no reply@*, png, jpg, jpeg, webp, svg

# Reputation. A profile on the first list has the seller's name in its address.
review_profiles: >-
  trustpilot/review, g2/products, g2/sellers, capterra/p, capterra/software, capterra/reviews, getapp/, trustradius/products,
  softwareadvice/, gartner/reviews, producthunt/products, producthunt/posts, sourceforge/software, yelp/biz, bbb/,
  tripadvisor/, sitejabber/reviews, reviews/company-reviews, feefo/, clutch/profile, provenexpert/, ekomi/, avis-verifies/,
  verified-reviews/, reclameaqui/, productreview/listings, resellerratings/store, judge/reviews, omr/, kiyoh/reviews,
  itreview/products, opineo/opinie, heureka/
review_profiles_by_id: >-
  trustedshops/bewertung, trustedshops/buyerrating, trustedshops/evaluation, shopvote/bewertung, g/r,
  google/local/reviews, shopperapproved/reviews, dianping/shop, tabelog/
testimonials: >-
  testimonial*, customers say, customers are saying, clients say, users say, people say, people are saying,
  customer reviews, wall of love, kundenstimmen, kunden sagen, kundenmeinungen, témoignages,
  avis clients, disent nos clients, testimonios, dicen nuestros clientes, depoimentos, testimonianze, dicono di noi,
  klanten zeggen, opinie klientów, отзывы, お客様の声, 客户评价, 用户评价, 客戶評價, 고객 후기
about_reviews: review*, testimonials, rating*, be the first, bewertung*, avis, отзыв*, レビュー, 暂无
own_reviews: our reviews, review us, rate us, us on, our rating, our profile, unsere bewertungen, nos avis

# Free allowances
free: >-
  free, free of charge, no charge, no cost, complimentary, kostenlos*, kostenfrei*, gratuit*, gratis, 無料, 免费, 免費, 무료,
  darmow*, zdarma, бесплатн*
allowance: >-
  free tier, free allowance, free trial, free quota, free usage, free mode, free call*, free request*, free unit*,
  free sample*, free quer*, free credit*, trial allowance, trial call*, try it free, try for free, try it for free,
  freikontingent, 無料枠, 免费额度
# These, and a bare "free", advertise an allowance only beside an opt-in.
allowance_hint: trial, allowance, on the house, without paying, without payment, for $0, included units, opt in
count: first, one, two, three, four, five, ten, twenty, fifty, hundred, erste*, premier*, première*, primer*
# What an allowance counts when it is for any operation, what ends the name of that, and words that name none.
any_call: >-
  api, call*, request*, credit*, unit*, use, uses, usage, try, tries, quer*, aufruf*, anfrage*, appel*, requête*,
  llamada*, solicitud*, chiamat*, richiest*
ends_unit: are, a, an, come, comes, cost, costs, sind, sont, son, sono
names_nothing: >-
  the, our, we, you, your, it, there, have, has, get, gets, offer, new, agent, agents, tier, allowance, quota, mode,
  any, all, endpoint*, operation*, available, no, signup, account, key, needs, needed, header, body, query, parameter
not_allowance: >-
  free shipping, free delivery, free returns, ships free, font awesome, toll free, royalty free, feel free,
  free software, free plan, free support, free consultation, failed, errors, cached, open source
no_human: >-
  no sign up, without sign up, without signing up, no account, without an account, no api key, without an api key, no key,
  no registration, no human, zero value, zero amount, identity challenge, ohne anmeldung, ohne konto, sans compte
human_gate: >-
  sign up, signing up, create an account, create a free account, register, log in, dashboard, credit card,
  verify your email, api key, contact sales, contact us, email us, new accounts, day free trial, days free, day trial,
  month free, months free, start your free trial, for 7 days, for 14 days, for 30 days
agents: agent, agents, autonomous
opt_in: free*, *free, trial*, *trial, demo, sample, sandbox
# Where an opt-in goes. "h" is curl's option.
in_header: header, headers, h, en tête, cabecera, ヘッダ, 请求头, 헤더
in_query: query, query string, url, クエリ
in_body: body, field, json, payload, ボディ
allowance_keys: included units, free quantity, free units, free allowance, free tier, free calls, free requests, free quota

# A checkout, signup or payment step, as a whole part of an address or the start of a heading
purchase_step: >-
  checkout, checkouts, check out, secure checkout, guest checkout, payment, pay, billing, sign up, register, registration,
  create account, create an account, create your account, order received, order confirmation, thank you for your order, kasse,
  zur kasse, bezahlen, zahlung, registrieren, registrierung, caisse, commande, paiement, inscription, finalizar compra, pago,
  registro, pagamento, cadastro, cassa, registrazione, afrekenen, betalen, registreren, kassa, kassan, zamówienie, płatność,
  rejestracja, pokladna, оформление заказа, оплата, регистрация, ご注文手続き, お支払い, 会員登録, 结账, 結帳, 支付, 注册, 註冊, 결제, 회원가입
# A part of an address under which such a step is only explained
explaining_path: >-
  docs, documentation, developers, reference, help, support, faq, guide, guides, blog, news, articles, info, legal, policies,
  pages, hilfe, aide, ayuda
# Fields that only a payment step has
card_field: >-
  card number, cardholder, name on card, cvc, cvv, kartennummer, numéro de carte, número de tarjeta, número do cartão,
  numero della carta, kaartnummer, kortnummer, номер карты, カード番号, 卡号, 카드 번호
# Fields of a checkout or a signup, which a newsletter's form lacks
buyer_field: >-
  password, street, address line, city, postcode, postal code, zip, passwort, straße, postleitzahl, mot de passe, code postal,
  contraseña, código postal, senha, wachtwoord, lösenord, hasło, пароль, パスワード, 郵便番号, 密码, 密碼, 비밀번호
# When one of these comes or goes on a page, an earlier session of that page no longer stands.
purchase_obstacle: >-
  sold out, out of stock, unavailable, not available, no longer available, no longer sold, discontinued, coming soon,
  back in stock, pre order, waitlist, waiting list, invite only, by invitation, members only, not accepting, closed,
  paused, suspended, maintenance, captcha, robot, human, verify, verified, verification, confirm your, confirmation,
  approval, approved, manual review, photo id, passport, call us, phone us, ausverkauft, nicht verfügbar,
  nicht lieferbar, nicht vorrätig, bestätigen, épuisé, rupture de stock, indisponible, vérifi*, agotado, no disponible,
  verific*, esgotado, indisponível, esaurito, non disponibile, uitverkocht, slutsåld, niedostępny, нет в наличии,
  売り切れ, 在庫切れ, 完売, 本人確認, 售罄, 缺货, 缺貨, 验证, 품절, 본인인증
empty_cart: >-
  cart is empty, basket is empty, bag is empty, cart is currently empty, warenkorb ist leer, panier est vide, carrito está vacío,
  carrinho está vazio, carrello è vuoto, winkelwagen is leeg, корзина пуста, カートは空
# Names a number as a sum of money where no currency stands beside it, as in JSON
amount_label: "*price*, *amount*, cost, costs, credit, credits, cents, units"
