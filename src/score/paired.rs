//! Estimates over a list of sites, in which each site is one observation however many sessions it had.

use serde::Serialize;

use super::interval::Confidence;
use super::{Interval, round};

/// With more differences than this, a p-value comes from the normal curve in place of every change of sign.
const MOST_ENUMERATED: usize = 20;

/// A mean over sites.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct SiteMean {
    /// The sites that it is over.
    pub sites: usize,
    /// The mean of the sites' values.
    pub mean: f64,
    /// Its 90% interval. Null when one site gives none.
    pub interval: Option<Interval>,
}

impl SiteMean {
    /// The mean of any values, with Student's interval. Nothing if there are none.
    pub fn of(values: &[f64]) -> Option<Self> {
        let sites = values.len();
        let mean = (sites > 0).then(|| values.iter().sum::<f64>() / sites as f64)?;
        let interval = (sites > 1).then(|| {
            let variance = values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / (sites - 1) as f64;
            let margin = student(sites - 1) * (variance / sites as f64).sqrt();
            Interval { low: mean - margin, high: mean + margin }
        });
        Some(Self { sites, mean, interval }.rounded())
    }

    /// The mean of rates, with Wilson's interval. No rate scatters more than a coin does, so it errs on the wide side,
    /// and has a width even when every site agrees.
    pub fn of_rates(rates: &[f64]) -> Option<Self> {
        let Self { sites, mean, .. } = Self::of(rates)?;
        Some(Self { sites, mean, interval: Some(Confidence::RATE.wilson(mean, sites as f64)) }.rounded())
    }

    /// The same estimate, with its interval kept to the values that are possible.
    pub fn within(self, least: f64, most: f64) -> Self {
        let clamped = |it: Interval| Interval { low: it.low.max(least), high: it.high.min(most) };
        Self { interval: self.interval.map(clamped), ..self }
    }

    fn rounded(self) -> Self {
        let interval = self.interval.map(|it| Interval { low: round(it.low, 6), high: round(it.high, 6) });
        Self { mean: round(self.mean, 6), interval, ..self }
    }
}

/// The 95th percentile of Student's distribution.
fn student(freedom: usize) -> f64 {
    const FIRST: [f64; 5] = [6.3138, 2.92, 2.3534, 2.1318, 2.015];
    FIRST.get(freedom - 1).copied().unwrap_or_else(|| {
        let inverse = 1.0 / freedom as f64;
        1.644_854 + inverse * (1.523_769 + inverse * (1.420_203 + inverse * 0.983_002))
    })
}

/// The two-sided p-value of the sign-flip test: the chance of a sum this far from zero, if each site's difference
/// were as likely to go either way.
pub fn sign_flip_p(differences: &[f64]) -> f64 {
    const TOLERANCE: f64 = 1e-9;
    let differences: Vec<_> = differences.iter().copied().filter(|it| it.abs() > TOLERANCE).collect();
    let observed = differences.iter().sum::<f64>().abs();
    if differences.len() > MOST_ENUMERATED {
        // The sums move in steps of twice the least difference, so half a step is allowed for continuity.
        let half_step = differences.iter().map(|it| it.abs()).fold(f64::MAX, f64::min);
        let spread = differences.iter().map(|it| it * it).sum::<f64>().sqrt();
        return normal_tails((observed - half_step).max(0.0) / spread);
    }
    let mut sums = vec![0.0];
    for difference in differences {
        sums = sums.iter().flat_map(|sum| [sum + difference, sum - difference]).collect();
    }
    sums.iter().filter(|sum| sum.abs() >= observed - TOLERANCE).count() as f64 / sums.len() as f64
}

/// The chance that a standard normal value is further from zero than `z`, to six decimals, by formula 26.2.19 of
/// Abramowitz and Stegun.
fn normal_tails(z: f64) -> f64 {
    let terms = [1.0, 0.049_867_347, 0.021_141_006_1, 0.003_277_626_3, 0.000_038_003_6, 0.000_048_890_6, 0.000_005_383];
    terms.iter().rfold(0.0, |sum, term| sum * z + term).powi(-16)
}

/// Holm's correction of p-values that are tested together, in the order given.
pub fn holm(p_values: &[f64]) -> Vec<f64> {
    let scaled = |p: f64| p * p_values.iter().filter(|other| **other >= p).count() as f64;
    let adjusted =
        |p: &f64| p_values.iter().filter(|other| *other <= p).map(|other| scaled(*other)).fold(0.0, f64::max);
    p_values.iter().map(|p| adjusted(p).min(1.0)).collect()
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;

    #[test]
    fn a_mean_has_students_interval_and_a_rate_has_wilsons() {
        let Interval { low, high } = SiteMean::of(&[1.0, 2.0, 3.0]).unwrap().interval.unwrap();
        assert_eq!([round(low, 3), round(high, 3)], [0.314, 3.686]);
        assert_eq!([6, 10, 120].map(|freedom| round(student(freedom), 3)), [1.943, 1.812, 1.658]);
        assert_eq!(SiteMean::of(&[1.0]).unwrap().interval, None);
        assert_eq!(round(SiteMean::of_rates(&[1.0; 10]).unwrap().interval.unwrap().low, 3), 0.787);
    }

    #[test]
    fn the_test_is_exact_for_few_sites_and_close_for_many() {
        assert_eq!(sign_flip_p(&[1.0, 1.0, 0.5, 0.5, 1.0, 0.0]), 2.0 / 32.0);
        assert_eq!(sign_flip_p(&[0.0, 0.0]), 1.0);
        // The sign test gives 0.0987 for 20 against 10.
        let many = [vec![1.0; 20], vec![-1.0; 10]].concat();
        assert_eq!(round(sign_flip_p(&many), 2), 0.1);
    }

    #[test]
    fn holms_correction_keeps_the_order() {
        assert_eq!(holm(&[0.25, 0.0625, 0.375]), [0.5, 0.1875, 0.5]);
    }

    #[test]
    fn equal_members_are_rarely_told_apart_however_much_the_sites_differ() {
        let rng = &mut Rng::with_seed(402);
        let mut study = |sites| {
            let difference = |_| {
                let ease = rng.f64();
                let mut rate = || (0..2).filter(|_| rng.f64() < ease).count() as f64 / 2.0;
                rate() - rate()
            };
            sign_flip_p(&(0..sites).map(difference).collect::<Vec<_>>())
        };
        for sites in [12, 100] {
            let alarms = (0..1000).filter(|_| study(sites) < 0.05).count();
            assert!(alarms <= 60, "{alarms} of 1000 at {sites} sites");
        }
    }
}
