#include "replayer/rerun/edits.hpp"

#include <fcntl.h>

#include <filesystem>

#include "icd/report.hpp"
#include "replayer/rerun/recorded_programs.hpp"

namespace clmimic::rerun {
namespace {

namespace fs = std::filesystem;
using script::ProgramPlace;

constexpr std::uint64_t largest_file = std::uint64_t{64} << 20U;

EditedFile read_edited(const std::string& path) {
  const File file(path, O_RDONLY | O_NONBLOCK);
  if (!S_ISREG(file.status().st_mode) || file.size() > largest_file) {
    throw Failure(fmt::format("'{}' is not a regular file of at most {} MiB", path, largest_file >> 20U));
  }
  EditedFile edited{path, std::string(file.size(), '\0')};
  if (!file.read_at(0, edited.text)) {
    throw Failure(fmt::format("'{}' shrank while it was being read", path));
  }
  return edited;
}

// Finds what each of the maintainer's files stands for.
class Matcher {
 public:
  Matcher(const Trace& trace, std::map<ProgramPlace, Edits::Change>& changes)
      : trace_(trace), programs_(read_programs(trace)), changes_(changes) {}

  void add(const std::string& choice) {
    std::error_code absent;
    const std::size_t equals = fs::exists(choice, absent) ? std::string::npos : choice.find('=');
    if (equals != std::string::npos) {
      add_named(choice.substr(0, equals), read_edited(choice.substr(equals + 1)));
    } else if (fs::is_directory(choice, absent)) {
      add_folder(choice);
    } else {
      add_file(read_edited(choice));
    }
  }

 private:
  void add_named(const std::string& name, const EditedFile& file) {
    const std::string number = name.starts_with("program#") ? name.substr(name.find('#') + 1) : name;
    bool has_matched = false;
    for (const auto& [place, program] : programs_) {
      if (number == program_label(trace_, place) || (place.process == 0 && number == std::to_string(place.number))) {
        has_matched = true;
        replace_source(place, file);
      }
    }
    if (!has_matched && !replace_headers(name, file) && !add_header(name, file)) {
      throw Failure(fmt::format(
          "'{}' matches nothing in the trace: no program that was made from source has the number or a header '{}'",
          file.file_name, name));
    }
  }

  void add_file(const EditedFile& file) {
    const std::string name = fs::path(file.file_name).filename();
    bool has_matched = false;
    for_each_extracted(
        [&](const std::string& extracted, const std::string& /*recorded*/, const auto& replace) {
          if (extracted == name) {
            has_matched = true;
            replace(file);
          }
        },
        name);
    if (!has_matched && !replace_headers(name, file)) {
      for (const ProgramPlace place : match_by_kernels(trace_, programs_, file.file_name, file.text)) {
        replace_source(place, file);
      }
    }
  }

  // Only the files that differ from the recording are edits.
  void add_folder(const fs::path& folder) {
    bool has_matched = false;
    for_each_extracted(
        [&](const std::string& name, const std::string& recorded, const auto& replace) {
          if (std::error_code absent; fs::exists(folder / name, absent)) {
            has_matched = true;
            if (const EditedFile file = read_edited(folder / name); file.text != recorded) {
              replace(file);
            }
          }
        },
        "");
    if (!has_matched) {
      throw Failure(fmt::format("'{}' has none of the files that 'clmimic show --extract' writes for this trace",
                                folder.native()));
    }
  }

  // Calls visit(name, recorded text, function to replace it) for the files of `show --extract`, or with a name, for
  // those of the program that it might belong to.
  template <typename Visitor>
  void for_each_extracted(const Visitor& visit, std::string_view only) {
    for (const auto& entry : programs_) {
      const ProgramPlace place = entry.first;
      const std::string stem = file_stem(place);
      if (!only.empty() && !only.starts_with(stem)) {
        continue;
      }
      visit(stem + ".cl", entry.second.source.read(trace_),
            [&](const EditedFile& file) { replace_source(place, file); });
      if (entry.second.builds.empty()) {
        continue;
      }
      const script::Recipe& build = *entry.second.builds.front();
      for (const Data& header : build.headers) {
        visit(fmt::format("{}-header-{}.h", stem, header.object + 1), header.blob.read(trace_),
              [&](const EditedFile& file) { changes_[place].files.headers[header.name] = file; });
      }
      visit(stem + "-options.txt", build.options, [&](const EditedFile& file) {
        std::string options = file.text.starts_with("\xEF\xBB\xBF") ? file.text.substr(3) : file.text;
        std::ranges::replace_if(options, [](char letter) { return letter == '\r' || letter == '\n'; }, ' ');
        changes_[place].options = std::move(options);
      });
    }
  }

  // A program may also be a header that clCompileProgram gave to others.
  void replace_source(ProgramPlace edited, const EditedFile& file) {
    changes_[edited].files.source = file;
    for (const auto& [place, program] : programs_) {
      for (const script::RecipeRef& build : program.builds) {
        for (const Data& header : build->embedded) {
          if (place.process == edited.process && header.object == edited.number) {
            changes_[place].files.headers[header.name] = file;
          }
        }
      }
    }
  }

  bool replace_headers(const std::string& name, const EditedFile& file) {
    bool has_matched = false;
    for (const auto& [place, program] : programs_) {
      for (const script::RecipeRef& build : program.builds) {
        for (const auto* headers : {&build->headers, &build->embedded}) {
          for (const Data& header : *headers) {
            if (header.name == name || header.name.ends_with("/" + name)) {
              has_matched = true;
              changes_[place].files.headers[header.name] = file;
            }
          }
        }
      }
    }
    return has_matched;
  }

  // One that the recording lacks, for the sources that mention it.
  bool add_header(const std::string& name, const EditedFile& file) {
    const auto is_included_in = [&](const std::string& text) {
      return text.find('"' + name + '"') != std::string::npos || text.find('<' + name + '>') != std::string::npos;
    };
    bool has_matched = false;
    for (const auto& [place, program] : programs_) {
      const auto change = changes_.find(place);
      const bool is_edited = change != changes_.end() && change->second.files.source;
      if (is_included_in(is_edited ? change->second.files.source->text : program.source.read(trace_))) {
        has_matched = true;
        changes_[place].files.headers[name] = file;
      }
    }
    return has_matched;
  }

  const Trace& trace_;
  const RecordedPrograms programs_;
  std::map<ProgramPlace, Edits::Change>& changes_;
};

}  // namespace

Edits::Edits(const Trace& trace, const std::vector<std::string>& sources, std::string more_options)
    : more_options_(std::move(more_options)) {
  if (sources.empty()) {
    return;
  }
  Matcher matcher(trace, changes_);
  for (const std::string& source : sources) {
    matcher.add(source);
  }
  if (is_empty()) {
    report("no file that --source names has been edited, so the programs are as recorded");
  }
}

SealedProgram Edits::seal(ProgramPlace program, const RecordedBuild& build) const {
  const auto found = changes_.find(program);
  was_last_build_edited_ = found != changes_.end();
  Change change = found == changes_.end() ? Change{} : found->second;
  if (!change.files.source) {
    change.files.source = {file_stem(program) + ".cl", std::string(build.source)};
  }
  const std::string options =
      change.options.value_or(std::string(build.options)) + (more_options_.empty() ? "" : " ") + more_options_;
  return seal_program({build.source, options, build.headers, build.embedded}, change.files);
}

}  // namespace clmimic::rerun
