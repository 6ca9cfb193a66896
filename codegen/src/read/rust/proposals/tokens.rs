//! Small readers of Rust tokens and names.

use proc_macro2::{TokenStream, TokenTree};

pub fn is_punct(token: &TokenTree, sign: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == sign)
}

/// The value of a string literal.
pub fn string(token: &TokenTree) -> Option<String> {
    let TokenTree::Literal(literal) = token else { return None };
    if let syn::Lit::Str(text) = syn::Lit::new(literal.clone()) { Some(text.value()) } else { None }
}

/// Splits a list of fields or variants. A comma between `<` and `>` belongs to a type.
pub fn split_at_commas(list: TokenStream) -> Vec<Vec<TokenTree>> {
    let (mut parts, mut part, mut depth) = (Vec::new(), Vec::<TokenTree>::new(), 0_usize);
    for token in list {
        if is_punct(&token, ',') && depth == 0 {
            parts.push(std::mem::take(&mut part));
            continue;
        }
        // A type's name comes before its arguments, unlike the number in `A = 1 << 2`.
        if is_punct(&token, '<') && matches!(part.last(), Some(TokenTree::Ident(_))) {
            depth += 1;
        } else if is_punct(&token, '>') {
            depth = depth.saturating_sub(1);
        }
        part.push(token);
    }
    parts.extend(Some(part).filter(|part| !part.is_empty()));
    parts
}

/// A name without what `rename_all` changes: `line_items` and `lineItems` both give `lineitems`.
pub fn folded(name: &str) -> String {
    name.trim_start_matches("r#")
        .chars()
        .filter(|c| !"_-".contains(*c))
        .flat_map(char::to_lowercase)
        .collect()
}
