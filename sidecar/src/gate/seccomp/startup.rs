//! Telling zsh's startup files from the script that follows them.
//!
//! The script gets a first statement that makes a call which the filter traps. Trust ends there and
//! never comes back, so nothing in the script can claim it.

/// The descriptor that the marker tests. No process can have it open.
pub const MARKER_DESCRIPTOR: u32 = 2_147_483_646;

/// Puts the marker before the script of `zsh -c`. Gives false if `arguments` are not of that form.
pub fn mark_script(arguments: &mut [String]) -> bool {
    let Some(script) = script_position(arguments).and_then(|position| arguments.get_mut(position)) else {
        return false;
    };
    script.insert_str(0, &format!("[[ -t {MARKER_DESCRIPTOR} ]] || exit 125; "));
    true
}

/// The index of the script. A wrong guess would leave a script trusted, so any option that might
/// take a value or end the options, and is not known here, gives `None`.
fn script_position(arguments: &[String]) -> Option<usize> {
    let mut has_script = false;
    let mut arguments = arguments.iter().enumerate();
    let position = loop {
        match arguments.next().map(|(position, argument)| (position, argument.as_str()))? {
            (position, "--") => break position + 1,
            (_, "-o" | "+o") => drop(arguments.next()),
            (_, "--login" | "--interactive" | "--no-rcs" | "--no-globalrcs") => {}
            (position, word) if !word.starts_with(['-', '+']) => break position,
            (_, word) => {
                let is_plain = |letter: char| letter.is_ascii_alphabetic() && !"bos".contains(letter);
                let letters =
                    word.strip_prefix('-').filter(|rest| !rest.is_empty() && rest.chars().all(is_plain))?;
                has_script |= letters.contains('c');
            }
        }
    };
    has_script.then_some(position)
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_script_is_found_only_where_that_is_certain() {
        let cases = [
            ("-c S", Some(1)),
            ("-lc S name", Some(1)),
            ("-c -l S", Some(2)),
            ("--login -o pipefail -ic -- -S", Some(5)),
            ("-o c file", None),
            ("-co pipefail S", None),
            ("-cb -S x", None),
            ("--emulate sh -c S", None),
            ("file -c S", None),
            ("-c", None),
        ];
        for (line, expected) in cases {
            let arguments: Vec<_> = line.split(' ').map(String::from).collect();
            assert_eq!(super::script_position(&arguments), expected, "{line}");
        }
    }
}
