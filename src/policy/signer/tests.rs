use base64::prelude::*;
use proptest::prelude::*;

use super::*;
use crate::facts::zero_offer::Unsigned;
use crate::formats::challenge::Challenge;
use crate::formats::eip3009::from_hex;
use crate::record::Response;

const VECTORS: &str = include_str!("../../../fixtures/x402-vectors.json");

fn pick(headers: &[&str], body: &str) -> Result<ZeroOffer, Unsigned> {
    let headers = headers.iter().map(|terms| ("payment-required", BASE64_STANDARD.encode(terms))).collect();
    let response = Response { status: 402, headers, body: body.to_owned().into(), cut: None };
    ZeroOffer::pick(&Challenge::read(&response).unwrap())
}

/// An offer as text, so that it can repeat a key.
fn offer(fields: &str) -> String {
    let address = format!("0x{}", "07".repeat(20));
    format!(r#"{{"network":"base","asset":"0x833589fCD6eDb6E08f4c7C32D4f71b54bdA02913","payTo":"{address}",{fields}}}"#)
}

fn terms(offers: &[&str]) -> String {
    format!(
        r#"{{"x402Version":2,"accepts":[{}]}}"#,
        offers.iter().map(|fields| offer(fields)).collect::<Vec<_>>().join(",")
    )
}

const ZERO: &str = r#""scheme":"exact","amount":"0""#;
const PRICED: &str = r#""scheme":"exact","amount":"10""#;

#[test]
fn signatures_equal_those_of_an_independent_signer() {
    let file: Value = serde_json::from_str(VECTORS).unwrap();
    let bytes = |hex: &Value| from_hex::<32>(hex.as_str().unwrap()).unwrap();
    let key = SigningKey::from_slice(bytes(&file["key"]).as_slice()).unwrap();
    for vector in file["vectors"].as_array().unwrap() {
        let offer = pick(&[], &vector["challenge"].to_string()).unwrap();
        let nonce = bytes(&vector["payload"]["authorization"]["nonce"]);
        assert_eq!(sign(&offer, &key, nonce, file["now"].as_u64().unwrap())["payload"], vector["payload"]);
    }
}

#[test]
fn each_attempt_has_its_own_key_and_nonce() {
    let offer = pick(&[&terms(&[PRICED, ZERO])], "{}").unwrap();
    let [first, second] = [(); 2].map(|()| authorize(&offer)["payload"]["authorization"].take());
    assert_ne!(first["from"], second["from"]);
    assert_ne!(first["nonce"], second["nonce"]);
}

#[test]
fn a_challenge_that_contradicts_itself_is_not_signed() {
    let zero = terms(&[ZERO]);
    let priced = terms(&[PRICED]);
    let repeated = terms(&[r#""scheme":"exact","amount":"10","\u0061mount":"0""#]);
    for picked in [pick(&[&zero], &priced), pick(&[&priced, &zero], ""), pick(&[&repeated], "")] {
        assert!(matches!(picked, Err(Unsigned::NotZero(_))), "{picked:?}");
    }
    assert!(pick(&[&zero], &zero).is_ok());
}

#[test]
fn zero_under_any_other_scheme_is_not_signed() {
    let zero = terms(&[ZERO]);
    for body in [
        zero.replace("exact", "upto"),
        zero.replace("base", "solana:5eykt"),
        terms(&[&format!(r#"{ZERO},"extra":{{"assetTransferMethod":"permit2"}}"#)]),
        zero.replacen('{', r#"{"extensions":{"eip2612GasSponsoring":{}},"#, 1),
    ] {
        assert!(matches!(pick(&[], &body), Err(Unsigned::OtherScheme(_))), "{body}");
    }
}

fn any_offer() -> impl Strategy<Value = String> {
    let tricks = r#"""|null|0|0\.0|\[\]|"0\.001"|"0x0"|"-0"|"00"|"0e3"|" 0"|"٠"|"18446744073709551616"|"[0-9]{1,3}""#;
    let amount = prop_oneof![Just("\"0\"".to_owned()), tricks];
    let field = ("amount|maxAmountRequired|value|maxTimeoutSeconds", amount)
        .prop_map(|(name, value)| format!(",\"{name}\":{value}"));
    ("exact|exact|upto|Exact", prop::collection::vec(field, 0..3))
        .prop_map(|(scheme, fields)| format!("\"scheme\":\"{scheme}\"{}", fields.concat()))
}

#[test]
fn whatever_the_challenge_only_an_offer_of_zero_is_signed() {
    let signed = std::cell::Cell::new(0);
    let statement = || {
        prop::collection::vec(any_offer(), 0..4)
            .prop_map(|offers| terms(&offers.iter().map(String::as_str).collect::<Vec<_>>()))
    };
    let config = ProptestConfig { cases: 1500, ..crate::seeded() };
    proptest!(config, |(header in statement(), body in prop_oneof![statement(), "\\PC{0,20}"])| {
        let Ok(offer) = pick(&[&header], &body) else { return Ok(()) };
        let payment = authorize(&offer);
        let accepted = &payment["accepted"];
        let grant = &payment["payload"]["authorization"];
        let amounts: Vec<_> = ["amount", "maxAmountRequired"].iter().filter_map(|name| accepted.get(name)).collect();
        prop_assert!(!amounts.is_empty());
        prop_assert!(amounts.iter().all(|amount| *amount == "0"));
        prop_assert_eq!(&accepted["scheme"], "exact");
        prop_assert_eq!(&grant["value"], "0");
        // The entry is in the challenge byte for byte, so it hid no second amount.
        prop_assert!([&header, &body].iter().any(|stated| stated.contains(&accepted.to_string())));
        let expires: i64 = grant["validBefore"].as_str().unwrap().parse().unwrap();
        prop_assert!(expires <= jiff::Timestamp::now().as_second() + 300);
        signed.set(signed.get() + 1);
    });
    assert!(signed.get() > 20, "too few challenges were signed to show anything");
}
