//! `https_hsts`: is the connection safe, and must it be?

use super::{SiteCheck, UNKNOWN, award};
use crate::checks::{Check, Finding, Outcome};
use crate::facts::{Https, SiteFacts};

pub const CHECK: SiteCheck = Check {
    id: "https_hsts",
    why: "An agent will not send payment details over a connection that can be read. Full points for valid \
        HTTPS with HSTS in force, and three fifths without HSTS. None for HTTP only or an invalid \
        certificate.",
    findings: &[&STRICT, &LAX, &NONE, &LOCAL, &UNKNOWN],
    judge,
};

static STRICT: Finding = Finding { slug: "https-with-hsts", meaning: "HTTPS is valid and HSTS is in force.", fix: "" };

static LAX: Finding = Finding {
    slug: "https-without-hsts",
    meaning: "HTTPS is valid, but HSTS is missing or switched off.",
    fix: "Send `Strict-Transport-Security: max-age=31536000` with every HTTPS answer.",
};

static NONE: Finding = Finding {
    slug: "no-https",
    meaning: "The site is served only over HTTP, or its certificate is not valid.",
    fix: "Serve the site over HTTPS with a certificate from a public authority.",
};

static LOCAL: Finding =
    Finding { slug: "loopback-http", meaning: "The site is on this computer and was named with http://.", fix: "" };

fn judge(facts: &SiteFacts) -> Outcome {
    award(&facts.https, by_protection, || by_protection(&Https::HttpOnly))
}

fn by_protection(protection: &Https) -> Outcome {
    match protection {
        Https::Strict => STRICT.full("HTTPS is valid and HSTS is in force."),
        Https::WithoutHsts => LAX.share(0.6, "HTTPS is valid, but HSTS is missing or switched off."),
        Https::Challenged => LAX.share(0.6, "HTTPS is valid. The challenge page that answered sets no HSTS."),
        Https::Downgraded => NONE.zero("HTTPS redirects to plain HTTP."),
        Https::InvalidCertificate => NONE.zero("The certificate is not valid for the host."),
        Https::HttpOnly => NONE.zero("The site answers over HTTP, but not over HTTPS."),
        Https::Loopback => LOCAL.not_applicable("The site is on this computer, and was named with http://."),
    }
}

#[cfg(test)]
mod tests {

    use super::*;
    use crate::fake_site::*;
    use crate::record::FailureKind;

    #[test]
    fn hsts_must_be_in_force() {
        for (headers, slug) in [
            (&["includeSubDomains; MAX-AGE=\"60\""][..], "https-with-hsts"),
            (&["includeSubDomains"], "https-without-hsts"),
            (&["max-age=0", "max-age=60"], "https-without-hsts"),
        ] {
            let home = headers.iter().fold(page(""), |home, value| with(home, "strict-transport-security", value));
            shop("").on("/", home).finds(CHECK.id, slug);
        }
    }

    #[test]
    fn a_site_without_https_is_read_over_http() {
        let plain = shop("").on("http://kiln.example/", page("$4"));
        for kind in [FailureKind::Certificate, FailureKind::Refused] {
            let site = plain.clone().on("/", failure(kind));
            site.finds(CHECK.id, "no-https");
            site.finds("pricing_machine_readable", "price-readable");
        }
        plain.clone().on("/", moved("http://kiln.example/")).finds(CHECK.id, "no-https");
        plain.clone().on("/", failure(FailureKind::Timeout)).finds(CHECK.id, "no-clear-answer");
        plain.named("http://kiln.example").finds(CHECK.id, "https-without-hsts");
        shop("").named("http://localhost:81").finds(CHECK.id, "loopback-http");
        shop("").on("*", failure(FailureKind::NoSuchHost)).named("gone.example").finds(CHECK.id, "no-clear-answer");
    }
}
