//! The software that a site runs on, by the marks that it leaves in its homepage.

use crate::record::Headers;

/// Shop software, a site builder or a web framework.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
pub enum Platform {
    Shopify,
    WooCommerce,
    Magento,
    BigCommerce,
    PrestaShop,
    Wix,
    Squarespace,
    Webflow,
    WordPress,
    #[strum(to_string = "Next.js")]
    NextJs,
    Nuxt,
}

/// A service in front of the site, whose settings its owner may control.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Firewall {
    Cloudflare,
    Vercel,
}

/// Each platform with the response headers, and the parts of asset addresses, that only it uses. The more particular
/// come first, since WooCommerce runs on WordPress.
const MARKS: &[(Platform, &[&str], &[&str])] = &[
    (
        Platform::Shopify,
        &["x-shopid", "x-shopify-stage", "shopify-complexity-score"],
        &["/cdn/shop/t/", "/cdn/shopifycloud/", "cdn.shopify.com/s"],
    ),
    (Platform::WooCommerce, &[], &["/plugins/woocommerce/"]),
    (Platform::Magento, &["x-magento-tags", "x-magento-cache-debug"], &["/mage/", "/Magento_"]),
    (Platform::BigCommerce, &[], &[".bigcommerce.com/s-"]),
    (Platform::PrestaShop, &[], &["/modules/ps_"]),
    (Platform::Wix, &["x-wix-request-id"], &["static.parastorage.com/"]),
    (Platform::Squarespace, &[], &["static1.squarespace.com/", "assets.squarespace.com/"]),
    (Platform::Webflow, &["x-wf-region"], &[".website-files.com/"]),
    (Platform::WordPress, &[], &["/wp-content/themes/", "/wp-includes/"]),
    (Platform::NextJs, &["x-nextjs-cache", "x-nextjs-prerender"], &["/_next/static/"]),
    (Platform::Nuxt, &[], &["/_nuxt/"]),
];

impl Platform {
    /// `generators` are the page's `<meta name=generator>` values, and `assets` the addresses of its scripts and styles.
    pub(super) fn detect(headers: &Headers, generators: &[&str], assets: &[&str]) -> Option<Self> {
        let powered_by = ["powered-by", "x-powered-by"].into_iter().filter_map(|name| headers.get(name));
        let names: Vec<_> = generators.iter().copied().chain(powered_by).map(str::to_lowercase).collect();
        let found = MARKS.iter().find(|(platform, own_headers, paths)| {
            let name = platform.to_string().to_lowercase();
            names.iter().any(|given| given.starts_with(&name))
                || own_headers.iter().any(|header| headers.get(header).is_some())
                || assets.iter().any(|asset| paths.iter().any(|path| asset.contains(path)))
        });
        found.map(|(platform, ..)| *platform)
    }

    /// Whether it is made for selling goods through a cart.
    pub(super) fn is_shop(self) -> bool {
        matches!(self, Self::Shopify | Self::WooCommerce | Self::Magento | Self::BigCommerce | Self::PrestaShop)
    }

    /// Whether its maker runs the servers, so that the owner cannot add files or code to them.
    pub fn is_hosted(self) -> bool {
        matches!(self, Self::Shopify | Self::BigCommerce | Self::Wix | Self::Squarespace | Self::Webflow)
    }
}

impl Firewall {
    pub(super) fn detect(headers: &Headers) -> Option<Self> {
        match headers.get("server")?.to_lowercase().as_str() {
            "cloudflare" => Some(Self::Cloudflare),
            "vercel" => Some(Self::Vercel),
            _ => None,
        }
    }
}
