//! `/.well-known/asrs.txt`, by which a shop's owner agrees to test orders.

use url::Url;

/// Where a host serves the file.
pub const PATH: &str = "/.well-known/asrs.txt";

/// A file that has the line `allow: order`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct OrderConsent {
    /// The hosts on its `payment-host:` lines, with a port where one is given.
    pub payment_hosts: Vec<String>,
}

impl OrderConsent {
    /// Nothing if the text does not allow orders.
    pub fn parse(text: &str) -> Option<Self> {
        // A page that shows the line, such as a manual that answers every path, is not the file.
        if text.trim_start().starts_with('<') {
            return None;
        }
        let lines = text.split(['\n', '\r']).filter_map(|line| line.split('#').next()?.split_once(':'));
        let mut allows_orders = false;
        let mut payment_hosts = Vec::new();
        for (name, value) in lines {
            match name.trim().to_ascii_lowercase().as_str() {
                "allow" => allows_orders |= value.trim().eq_ignore_ascii_case("order"),
                "payment-host" => payment_hosts.extend(value.split([',', ' ', '\t']).filter_map(host)),
                _ => {}
            }
        }
        allows_orders.then_some(Self { payment_hosts })
    }
}

fn host(text: &str) -> Option<String> {
    let url = Url::parse(&format!("https://{}", text.trim_start_matches("https://"))).ok()?;
    Some(url.authority().to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_line_is_read_in_any_case_with_its_payment_hosts() {
        let consent = OrderConsent::parse(
            "# Staging\r\nAllow:  Order # nightly\r\npayment-host: Pay.example, https://js.pay.example/\r\n",
        );
        assert_eq!(consent.unwrap().payment_hosts, ["pay.example", "js.pay.example"]);
    }

    #[test]
    fn nothing_else_is_consent() {
        for text in
            ["", "allow: cart", "# allow: order", "disallow: order", "allow: orders", "<pre>\nallow: order\n</pre>"]
        {
            assert_eq!(OrderConsent::parse(text), None, "{text}");
        }
    }
}
