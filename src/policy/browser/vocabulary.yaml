# Regular expressions over lower-case words with single spaces. Each matches whole words, so a script that has no
# spaces needs \S* around it. They are tried on a control's name, on its markup (tag, id, classes and attributes,
# which are in English on most shops in any language) and on routes.

# Controls

captcha:
  - \S*captcha\S*|altcha|turnstile|geetest|arkose\S*|cap widget|challenges cloudflare|challenge (form|stage|platform)
  - not a (ro)?bot|(am|are|re|m) (a )?human|human verification|press (and )?hold|slide to verify
  - kein roboter|pas un robot|no soy un robot|non sono un robot|não sou um robô|geen robot|не робот

# Never anything but the last step of a purchase.
places_order:
  - ^(place|submit|confirm|complete|finish|send) (my |your |the |this )?(order|purchase|payment|booking)
  - ^(confirm|order|agree|review) (and )?pay|^pay$|^pay (now|securely|\S{0,3} ?[0-9]\S*)|with obligation to pay
  - (one|1) click (buy|order|purchase)|(buy|order|buy now) with (one|1) click
  - (zahlungs|kosten)pflichtig|^bestellung (absenden|abschicken|aufgeben|abschließen|bestätigen)|^jetzt bezahlen
  - obligation de paiement|^payer( maintenant)?$|^confirmer (la|ma) commande
  - ^(realizar|confirmar) (el |o )?pedido|^pagar ahora|^pagar agora|^(effettua|conferma|invia) (l )?ordine|^paga ora
  - ^(bestelling plaatsen|plaats bestelling)|^kupuję i płacę|^slutför köp|^подтвердить заказ
  - \S*(注文を確定|注文する|提交订单|提交訂單|결제하기)\S*

# On a checkout page, the last step.
buys:
  - buy|order|purchase|pay|kaufen|bestellen|bezahlen|acheter|commander|commande|payer|comprar|compra|pedido|pagar
  - acquista|acquisto|ordina|ordine|kopen|bestel|kup|zamawiam|zamów|köp|køb|kjøp|купить|заказ|оформить
  - \S*(購入|购买|購買|구매|주문)\S*

# In a cart, the way on to checkout, in languages that have no word for the checkout itself.
leaves_cart:
  - ^commander|^(valider|passer) (la |ma )?commande|^(finalizar|tramitar) (la |el |a )?(compra|pedido)|^оформить
  - ^(procedi|concludi)|^przejdź|\S*購入手続き\S*

checkout:
  - check ?outs?|kasse|kassan?|caisse|cassa|afrekenen|kasy|pokladn\S+|onepage|\S*(レジ|结算|結帳|结账)\S*

# A step within a checkout that is not its last.
continues:
  - ^(continue|next|proceed|save|apply|update|use this|ship to|deliver to|go to|review)|as (a )?guest|guest checkout
  - ^(weiter|fortfahren|speichern|continuer|suivant|continuar|siguiente|continua|avanti|doorgaan|volgende|verder|dalej)
  - ^(fortsätt|далее|продолжить)|\S*(次へ|下一步|다음)\S*

cart:
  - carts?|minicart|addtocart|baskets?|trolley|(to|my|your|view|update|shopping) bag|^bag$|atc
  - warenkorb|einkaufswagen|panier|carrito|cesta|carrello|carrinho|sacola|winkelwagen|winkelmand\S*|koszyk\S*
  - varukorg\S*|\S*kurv(en)?|ostoskori\S*|košík\S*|kosár\S*|sepete?|coș|корзин\S+|кошик\S*|καλάθι|\S*سلة\S*|giỏ|keranjang
  - \S*(カート|かご|购物车|購物車|장바구니)\S*

# These count only within a cart.
edits_cart:
  - remove|delete|update|increase|decrease|plus|minus|entfernen|löschen|aktualisieren|supprimer|retirer|eliminar
  - actualizar|rimuovi|aggiorna|verwijder\S*|usuń|удалить

quantity:
  - quantity|qty|menge|anzahl|quantité|cantidad|quantità|quantidade|aantal|ilość|antal|количество|\S*数量\S*

variant:
  - variants?|variations?|swatch\S*|(product|select) options?|options? select|attribute|sizes?|colou?rs?|material|flavou?r
  - größe|farbe|taille|couleur|talla|taglia|colore|tamanho|maat|kleur|rozmiar|размер|цвет|\S*(サイズ|尺码|颜色)\S*

region:
  - country|region|state|province|city|currency|locale|locali[sz]ation|language|post ?code|postal|zip|zipcode|ship to
  - land|plz|postleitzahl|währung|sprache|pays|devise|langue|país|moneda|idioma|paese|valuta|cep|индекс|\S*郵便番号\S*

region_prompt:
  - (choose|select|confirm|change|pick) (a |your )?(delivery |shipping )?(country|region|location|store|currency|language)
  - where (are you|do you|should we)|(shipping|shopping|visiting) (to|from)|land wählen|votre pays|tu país|tuo paese

consent:
  - \S*cookie\S*|consent|gdpr|rgpd|dsgvo|cmp|onetrust|didomi|usercentrics|klaro|iubenda|axeptio|privacy banner|cc main

# Fields

search:
  - search\S*|query|filter|keywords?|suche\S*|recherche\S*|buscar|búsqueda|cerca|pesquisa\S*|zoek\S*|szukaj|поиск
  - \S*(検索|搜索|검색)\S*

personal:
  - ^name|(first|last|full|your|given|family|middle|user|company|account) ?name|surname|e ?mail|\S*phone|mobile|tel
  - address\S*|street|apartment|password|passcode|login|birth\S*|bday|dob|passport|ssn|tax id|vat|one time code|otp
  - card ?(number|holder)|name on card|(credit|debit) card|cc|cvv|cvc|security code|expir\S+|iban|api key
  - \S*(vorname|nachname|straße|strasse|adresse|telefon|passwort|kartennummer)\S*|^nom|prénom|courriel|mot de passe
  - ^nombre$|apellidos?|dirección|correo|teléfono|contraseña|^nome|cognome|indirizzo|endereço|senha|\S*naam|adres|straat
  - imię|nazwisko|hasło|имя|фамилия|адрес|телефон|пароль|\S*(氏名|名前|住所|電話|姓名|地址|电话|密码|이름|주소)\S*

# Routes

order:
  - orders?|bestellung(en)?|commandes?|pedidos?|ordin[ei]|bestelling|zamowienie|bookings?|subscriptions?

payment:
  - payments?|charges?|transactions?|zahlung|paiement|pago

# With an order, a checkout, a cart or a payment, these place the order.
completing:
  - place|complete|confirm|submit|finali[sz]e|finish|capture

# These place an order by themselves, at the end of a route.
sale:
  - (orders|purchases?|buy|buy now|pay|placeorder|create order|order create)$

line_item:
  - items?|lines?|populate

# The address of a page that follows an order.
confirmation:
  - thank ?(you|s)|order (received|confirmed|complete\S*|placed)|confirmation|success|confirmed|checkout finish

analytics:
  - analytics|telemetry|metrics|beacon|pixel|vitals|insights|stats|monorail|monitoring|matomo|gtm|csp report
  # These may also be what a shop sells, so they count only at the end of a route.
  - (collect|track\S*|events?|logs?|rum|envelope)$
