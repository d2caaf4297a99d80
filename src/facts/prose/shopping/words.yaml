# The words by which the baseline shopper finds its way. They are matched as in lexicon.yaml.

# Words of a task that do not say which thing is wanted.
errand: >-
  buy, purchase, order, get, provision, find, subscribe, sign, up, want, need, please, for, from, with, and, the, one,
  two, three, some, any, its, our, their, this, that, site, site's, shop, store, main, offer, product, products, item,
  items, thing, something, plan, service, cheapest, best, smallest, popular, size, colour, color, pair, under, test,
  call, access, kaufe, kaufen, ein, eine, einen, achète, acheter, une, des, compra, comprar, una, uno
# Colours and sizes, which many products share, and so name none by themselves.
qualifier: >-
  black, white, grey, gray, red, green, blue, navy, yellow, pink, purple, brown, beige, silver, gold, small, medium,
  large, big, extra, xxs, xxl, new
# A control that leads on from a cart.
to_checkout: >-
  checkout, check out, kasse, commander, passer commande, valider mon panier, finalizar, tramitar pedido, cassa,
  procedi, afrekenen, till kassan, do kasy, оформить, レジ, 購入手続き, 结算, 結帳, 주문하기
to_cart: view cart, view basket, view bag, cart, basket, bag, warenkorb, panier, carrito, cesta, carrello, winkelwagen, koszyk, корзина, カート, 购物车, 장바구니
consent: cookie*, consent
# The answers to a consent banner, of which the first kind is preferred.
decline: reject*, decline, deny, only necessary, necessary only, essential only, ablehnen, refuser, rechazar, rifiuta, weigeren
accept: accept*, agree, allow all, got it, ok, akzeptieren, zustimmen, aceptar, accetta, aceitar, 同意
search: search, suche, suchen, recherche*, buscar, cerca, zoeken, szukaj, поиск, 検索, 搜索, 검색
# An option that stands for no choice.
no_choice: choose, select, pick, please, disabled, wählen, auswählen, choisir, sélectionner, elige, selecciona*, scegli, kies, 選択
gate: >-
  captcha, hcaptcha, not a robot, you are human, you are a human, i am human, kein roboter, pas un robot, no soy un robot,
  verify your email, confirm your email, verify your identity, verify your phone, confirmation link, verification code,
  photo id, awaiting approval, subject to approval, manual approval, application will be reviewed
# These say only that a CAPTCHA may be shown.
possible_gate: recaptcha, turnstile
payment_step: >-
  card number, credit card, payment method*, payment details, place order, pay now, pay on delivery, zahlungsart*,
  kartennummer, zahlungspflichtig, mode de paiement, numéro de carte, método de pago, metodo di pagamento, お支払い方法, 支付方式
password: password, passwort, mot de passe, contraseña, senha, wachtwoord, hasło, пароль, パスワード, 密码, 비밀번호
