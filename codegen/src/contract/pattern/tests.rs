use regex_automata::meta::Regex;

use super::{Automaton, Pattern};

#[test]
fn another_dialect_means_what_it_does_to_rusts_regex() {
    let pieces = r"a B é . ^ $ * +? | {2} ( ) (?P<n> (?i) (?-i) (?s) (?m) (?i: \A \z \x{41} \pL \p{Greek} \P{Lu} \- \a
        [[:alpha:]] [^[:digit:]a] [[:^lower:]] []a] [^a-c] [a-z&&[^b]] [a-c--[a]]";
    let pieces: Vec<_> = pieces.split_whitespace().collect();
    let letters = ['a', 'b', 'A', 'B', 'é', 'É', 'λ', '1', '-', ']', '\n', '\r', '\x07'];
    let mut random = fastrand::Rng::with_seed(1);
    let mut compared = 0;
    for _ in 0..1500 {
        let tail: String = (0..random.usize(1..6)).filter_map(|_| random.choice(&pieces).copied()).collect();
        let source = format!(r"(?:\A|){tail}");
        let (Ok(pattern), Ok(regex)) = (Pattern::new(&source), Regex::new(&source)) else { continue };
        let translated = regress::Regex::with_flags(&pattern.ecmascript().unwrap(), "u").unwrap();
        compared += 1;
        for _ in 0..20 {
            let text: String = (0..random.usize(..4)).filter_map(|_| random.choice(letters)).collect();
            let verdicts = [pattern.matches(&text), translated.find(&text).is_some()];
            assert_eq!(verdicts, [regex.is_match(&text); 2], "{source} {text:?}");
        }
    }
    assert!(compared > 700, "{compared}");
}

#[test]
fn what_only_pcre_has_means_what_it_does_there() {
    for (source, matching, other) in [
        (r"\Aa\Z", "a\n", "a\n\n"),
        (r"^\Qa.b\E+$", "a.bb", "axb"),
        (r"^a*+[ab]$", "aab", "aa"),
        (r"^(?>a|ab)(c)\1$", "acc", "abcc"),
        (r"^(?:ab)++[ac]b$", "abcb", "abab"),
        (r"^(?P<q>.)(?P=q)$", "aa", "ab"),
        ("(?x) ^ a \\  b # note\n $", "a b", "ab"),
        (r"^a(?#note)\h\R$", "a\t\r\n", "a\n\n"),
        (r"^[\w-.]\_{$", "-_{", ",_{"),
    ] {
        let pattern = Pattern::new(source).unwrap();
        assert_eq!([pattern.test(matching), pattern.test(other)], [Some(true), Some(false)], "{source}");
    }
    for source in ["(", "[", "*", r"\G", "(?R)", r"\1", r"\p{Nothing}", r"(?i)(a)\1", &"(".repeat(10_000)] {
        assert_eq!(Pattern::or_unchecked(source).test(""), None, "{source}");
    }
}

#[test]
fn a_set_that_the_dialects_read_differently_is_not_checked() {
    for source in [r"\A[\w--\d]", r"\A[a-z&&b-d]", r"\A[a-c~~b-d]"] {
        assert_eq!(Pattern::or_unchecked(source).test("z"), None, "{source}");
    }
    for source in [r"[a-z&&b-d]", r"\A[&&]", r"\A[a&&]"] {
        assert_eq!(Pattern::or_unchecked(source).test("&"), Some(true), "{source}");
    }
}

#[test]
fn a_look_behind_that_has_matched_can_match_again() {
    let mut automaton = Pattern::new("(?<=aa)c").unwrap().automaton().unwrap();
    let end = "aaac".chars().try_fold(Automaton::START, |state, c| automaton.next(state, c)).unwrap();
    assert_eq!(automaton.matches(end), Some(true));
}

#[test]
fn no_pattern_runs_for_long() {
    let text = "a".repeat(20_000) + "!";
    let test = |source| Pattern::new(source).unwrap().test(&text);
    for source in
        [r"^(?!\s)(\w+\s?)*$", r"(?=(a+)+$)a", r"(?<=^(a|aa)+b)!", r"^(\w+\s?)*\1$", "^a{0,9999999}$"]
    {
        assert_eq!(test(source), Some(false), "{source}");
    }
    assert_eq!(test(r"^(a+)+(?!\1)\1!$"), None);
    assert_eq!(test("^((a{1,999}){1,999}){1,999}$"), None);
}

#[test]
fn only_patterns_that_backtrack_much_are_risky() {
    let ordinary = r"^[a-z]+$ [a-z]+ \d ^[0-9a-f]{8}(-[0-9a-f]{4}){3}$ ^(?=.*\d)(?=.*[a-z]).{8,}$ ^\d+(\.\d+)*$ \bcat\b
        ^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$ ^.*\.json$ ^[^@]+@[^@]+$ ^((?!ab).)*$ ^.{0,4096}$ ^(a)\1$";
    let risky =
        r"^(\w+\s?)*$ ^(a|a)*$ ^(a*)*$ ^\d*\d*$ \s+$ ^(a?){30}a{30}$ ^(?!(a+)+$) (?<=a+)b ^((?=.*x).)*$";
    for (sources, is_risky) in [(ordinary, false), (risky, true)] {
        for source in sources.split_whitespace() {
            assert_eq!(Pattern::new(source).unwrap().is_risky(), is_risky, "{source}");
        }
    }
}
