// The types of nodes, of all grammars together, by what they mean for a test.
const setOf = (types: string): ReadonlySet<string> => new Set(types.split(/\s+/));

export const BLOCKS = setOf(`statement_block block statement_list declaration_list class_body body_statement block_body
  then do else compound_statement do_group else_clause switch_body switch_block`);
/** Statements that are parts of another. */
export const CLAUSES = setOf('catch_clause except_clause finally_clause elif_clause case_item match_arm');
/** These hold statements with no block around them. */
export const BARE = setOf(`if_statement elif_clause case_item switch_section preproc_if begin`);
export const BODY_FIELDS = setOf('body consequence alternative');
/** The `body` of these is no statement. */
export const INLINE = setOf(`composite_literal redirected_statement generator_expression list_comprehension
  set_comprehension dictionary_comprehension struct_expression`);
export const CONDITIONS = setOf(`if_statement if unless if_modifier unless_modifier elif_clause elsif preproc_if case
  switch_statement switch_expression expression_switch_statement case_statement catch_clause except_clause rescue`);
export const FUNCTIONS = setOf(`arrow_function function_expression function_declaration method_definition lambda method
  function_definition func_literal method_declaration function_item closure_expression lambda_expression
  singleton_method constructor_declaration local_function_statement`);
export const LISTS = setOf(`array object list tuple dictionary set literal_value array_expression hash string_array
  symbol_array array_initializer element_value_array_initializer initializer_expression collection_expression`);
export const ASSIGNMENTS = setOf(`variable_declarator assignment assignment_expression assignment_statement var_spec
  short_var_declaration let_declaration const_item static_item const_spec variable_assignment property_declaration`);
export const STRINGS = setOf(`string template_string string_literal raw_string_literal interpreted_string_literal regex
  raw_string verbatim_string_literal char_literal character_literal rune_literal bare_string heredoc_body`);
export const INTERPOLATIONS = setOf('template_substitution interpolation command_substitution simple_expansion');
export const IGNORED = setOf(`comment line_comment block_comment uninterpreted line_continuation hash_bang_line ;
  type_annotation import_statement import_from_statement import_declaration use_declaration empty_statement`);
export const CASTS = setOf('as_expression satisfies_expression non_null_expression');
