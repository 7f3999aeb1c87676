// The steps for programs. A program's sealed text depends on its build, so it is made only then, or at its first use.
#pragma once

#include "replayer/script/recipes.hpp"
#include "replayer/script/stage.hpp"

namespace clmimic::script {

class Programs {
 public:
  Programs(Stage& stage, std::uint32_t process) : stage_(stage), recipes_(stage.trace, process) {}

  // For every call. True if it has written all the steps that the call needs.
  bool take(const RecordedCall& recorded);
  void forget(ObjectId program);

 private:
  struct State {
    // Null if the trace has no source for it.
    RecipeRef recipe;
    Serial created_by = 0;
    CallId creator{};
    NameRef context;
    // A reference was added to the context, which the program released before this could be made.
    bool holds_context = false;
    Word references = 1;
    // Of the sealed source that it was made from.
    std::optional<Digest> text;
  };

  // By the program's number.
  using States = std::unordered_map<std::uint64_t, State>;

  States::iterator state_of(const NameRef& name);
  bool is_unbuilt_binary(Word handle);
  void note_creation(const RecordedCall& recorded);
  bool count_reference(const Call& call);
  void hold_contexts(const Call& release);
  void build(const RecordedCall& recorded);
  void link(const RecordedCall& recorded);

  [[nodiscard]] SealedProgram seal(const Recipe& recipe) const;
  void create(ObjectId program, const State& state, std::string source);
  // Does all that the recipe says. With `as_executable`, it makes one whatever the recipe ended in.
  void follow(const Recipe& recipe, ObjectId program, const State& state, bool as_executable);
  void make_from_recipe(ObjectId program, State& state, bool as_executable);
  void settle(ObjectId program, const State& state);

  Stage& stage_;
  Recipes recipes_;
  States states_;
};

}  // namespace clmimic::script
