#include "replayer/source/stable_variables.hpp"

#include <cstdint>
#include <vector>

#include "replayer/source/operands.hpp"

namespace clmimic {
namespace {

// A word or a directive beside the use may declare it, or may stand for an operator.
bool may_change(const ProgramText& text, std::size_t use, std::size_t last_of_macro_call) {
  const TokenRange operand = with_parentheses(text, {use, use + 1});
  const auto may_act_on_it = [&](std::size_t at) {
    return is_increment(text[at]) || text[at].is_identifier() || text.is_directive(at);
  };
  const std::size_t before = operand.begin - 1;
  const bool takes_address = text[before].is("&") && !ends_operand(text, before - 1);
  return last_of_macro_call >= before || takes_address || may_act_on_it(before) || may_act_on_it(operand.end) ||
         is_assignment(text[operand.end]);
}

}  // namespace

StableVariables::StableVariables(const ProgramText& text, TokenRange body) : text_(text) {
  const std::vector<bool> is_in_macro_call = find_macro_calls(text, body);
  std::size_t last_of_macro_call = 0;
  for (std::size_t at = body.begin; at < body.end; ++at) {
    effects_ |= text.effects(at);
    last_of_macro_call = is_in_macro_call[at - body.begin] ? at : last_of_macro_call;
    // A macro may drop the dot that makes one of its arguments look like a member.
    if (text[at].is_identifier() && (may_name_variable(text, at) || last_of_macro_call == at)) {
      changes_[text[at].text] += may_change(text, at, last_of_macro_call) ? 1 : 0;
    }
  }
}

bool StableVariables::may_be_hidden(std::string_view word) const {
  return (effects_ & effect::pastes) != 0 || (effects_ != 0 && text_.macro_effects().is_in_a_body(word));
}

std::size_t StableVariables::changes(std::string_view name) const {
  if (may_be_hidden(name)) {
    return SIZE_MAX;
  }
  const auto found = changes_.find(name);
  return found == changes_.end() ? 0 : found->second;
}

}  // namespace clmimic
