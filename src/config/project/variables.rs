//! `${NAME}` in a value.

/// Puts in each variable's value. `$${` stands for `${`. No error repeats the text, which may hold a password.
pub(super) fn expand(text: &str, variable: &dyn Fn(&str) -> Option<String>) -> Result<String, String> {
    let mut expanded = String::new();
    let mut rest = text;
    while let Some((before, after)) = rest.split_once("${") {
        if let Some(literal) = before.strip_suffix('$') {
            expanded.extend([literal, "${"]);
            rest = after;
            continue;
        }
        let is_name =
            |name: &str| !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        let Some((name, after)) = after.split_once('}').filter(|(name, _)| is_name(name)) else {
            return Err("write a variable as ${NAME}, or $${ for those characters themselves".into());
        };
        // CI gives a secret that was never made as an empty variable.
        let Some(value) = variable(name).filter(|value| !value.trim().is_empty()) else {
            return Err(format!("the environment variable {name} is not set, or is empty"));
        };
        expanded.extend([before, value.trim_end_matches(['\r', '\n'])]);
        rest = after;
    }
    Ok(expanded + rest)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn expanded(text: &str) -> Result<String, String> {
        expand(text, &|name| [("A", "${B}\r\n"), ("EMPTY", "")].iter().find(|it| it.0 == name).map(|it| it.1.into()))
    }

    #[test]
    fn a_value_is_put_in_once_and_as_it_is() {
        assert_eq!(expanded("qa:${A}/${A}, $5, $A, $${A}").unwrap(), "qa:${B}/${B}, $5, $A, ${A}");
    }

    #[test]
    fn a_missing_variable_is_named_and_a_malformed_one_is_not_repeated() {
        for name in ["EMPTY", "UNSET"] {
            assert!(expanded(&format!("${{{name}}}")).unwrap_err().contains(name));
        }
        for text in ["hunter2${", "${hunter2:-x}", "hunter2${}"] {
            assert!(!expanded(text).unwrap_err().contains("hunter2"));
        }
    }
}
