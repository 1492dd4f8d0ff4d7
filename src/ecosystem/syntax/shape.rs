//! What the grammars' many kinds of node come down to.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    Block,
    /// Also an expression that picks one of two values.
    If,
    Loop,
    Try,
    Handler,
    /// Named or not.
    Function,
    Return,
    Throw,
    Assignment,
    /// Of a `switch` or `match`.
    Arm,
    /// A key with its value.
    Pair,
    /// A written list or tuple.
    List,
    Import,
    Comment,
    Other,
}

impl Shape {
    pub(super) fn of(kind: &str) -> Self {
        match kind {
            "block"
            | "statement_block"
            | "statement_list"
            | "body_statement"
            | "block_body"
            | "compound_statement"
            | "then"
            | "else"
            | "else_clause"
            | "do"
            | "do_block"
            | "arrow_expression_clause"
            | "program"
            | "module" => Self::Block,
            "if_statement"
            | "if_expression"
            | "if"
            | "if_modifier"
            | "unless"
            | "elsif"
            | "unless_modifier"
            | "elif_clause"
            | "else_if_clause"
            | "ternary_expression"
            | "conditional_expression"
            | "conditional" => Self::If,
            "for_statement"
            | "for_in_statement"
            | "enhanced_for_statement"
            | "for"
            | "while"
            | "foreach_statement"
            | "for_expression"
            | "while_statement"
            | "while_expression"
            | "loop_expression"
            | "do_statement"
            | "for_in_clause" => Self::Loop,
            "try_statement" | "try_with_resources_statement" | "begin" => Self::Try,
            "except_clause" | "catch_clause" | "rescue" => Self::Handler,
            "function_definition"
            | "function_declaration"
            | "function_expression"
            | "method"
            | "function_item"
            | "arrow_function"
            | "lambda"
            | "lambda_expression"
            | "func_literal"
            | "closure_expression"
            | "method_definition"
            | "method_declaration"
            | "singleton_method"
            | "anonymous_function"
            | "local_function_statement" => Self::Function,
            "return_statement" | "return_expression" | "return" => Self::Return,
            "raise_statement" | "throw_statement" | "throw_expression" => Self::Throw,
            "assignment"
            | "assignment_expression"
            | "assignment_statement"
            | "let_declaration"
            | "short_var_declaration"
            | "lexical_declaration"
            | "variable_declaration"
            | "var_declaration"
            | "local_variable_declaration"
            | "local_declaration_statement" => Self::Assignment,
            "match_arm"
            | "case_clause"
            | "switch_case"
            | "expression_case"
            | "switch_rule"
            | "switch_block_statement_group"
            | "when"
            | "case_statement"
            | "switch_section"
            | "match_conditional_expression"
            | "switch_expression_arm" => Self::Arm,
            "pair" | "keyed_element" | "array_element_initializer" => Self::Pair,
            "list" | "tuple" | "array" | "array_expression" | "tuple_expression" => Self::List,
            "import_statement" | "import_from_statement" | "use_declaration" => Self::Import,
            "comment" | "line_comment" | "block_comment" => Self::Comment,
            _ => Self::Other,
        }
    }
}
