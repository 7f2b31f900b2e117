#include "measure/figure_rows.hpp"

#include "analysis/scores.hpp"
#include "verdict/judge.hpp"

namespace benchrun::runner {
namespace {

// The figures of one run whose labels differ only in their numbers.
using Shapes = std::map<std::string, std::vector<const Figure*>>;

Shapes shapes_in(const Printed& printed) {
  static const Regex number(R"(\d[\d,.]*)");
  Shapes shapes;
  for (const Figure& figure : printed.figures)
    shapes[number.replaced_in(figure.label, "N") + '\0' + figure.unit].push_back(&figure);
  return shapes;
}

bool are_named_alike(const std::vector<const Figure*>& some, const std::vector<const Figure*>& others,
                     std::string Figure::*part) {
  return std::ranges::equal(some, others, {}, part, part);
}

// The number of equal labels is part of their names, so that one more cannot shift the others.
std::vector<std::string> names_of(const std::vector<const Figure*>& figures, const std::string& shape,
                                  bool labels_vary, bool headings_vary) {
  std::vector<std::string> names;
  std::map<std::string, std::set<std::string>> headings;
  for (const Figure* figure : figures)
    headings[names.emplace_back(labels_vary ? shape.substr(0, shape.find('\0')) : figure->label)].insert(
        figure->heading);
  std::map<std::string, std::size_t> all, seen;
  for (const std::string& name : names) ++all[name];
  for (std::size_t i = 0; i < names.size(); ++i) {
    const std::size_t count = all[names[i]];
    if (count == 1) continue;
    names[i] = !headings_vary && headings[names[i]].size() == count
                   ? figures[i]->heading + ": " + names[i]
                   : fmt::format("{} #{} of {}", names[i], ++seen[names[i]], count);
  }
  return names;
}

// The fraction by which rounding may have moved their mean. Values that scatter over several steps even out.
double rounding_of(const std::vector<const Figure*>& runs) {
  const auto [least, most] = std::ranges::minmax(runs, {}, &Figure::value);
  const double step = std::max(least->step, most->step);
  return most->value - least->value > 1.5 * step ? 0 : step / 2 / std::max(step, most->value);
}

void add_pairs(Comparison& row, const std::array<std::vector<const Figure*>, 2>& runs) {
  row.base_score = runs[0].front()->value;
  row.new_score = runs[1].front()->value;
  row.rounding = rounding_of(runs[0]) + rounding_of(runs[1]);
  for (std::size_t run = 1; run < std::min(runs[0].size(), runs[1].size()); ++run)
    row.pairs.push_back(pair_of_scores(runs[0][run]->value, runs[1][run]->value, row.better));
}

}  // namespace

FigureRows rows_of_figures(const std::array<CommandRecord, 2>& sides, double threshold) {
  FigureRows rows{.has_unread_numbers = sides[0].printed.rest != sides[1].printed.rest};
  std::array<std::vector<Shapes>, 2> runs;  // the warmup first
  std::set<std::string> shapes;
  for (const std::size_t side : {0, 1}) {
    runs[side].push_back(shapes_in(sides[side].printed));
    for (const CommandSample& sample : sides[side].samples) {
      runs[side].push_back(shapes_in(sample.printed));
      rows.has_unread_numbers |= sample.printed.rest != sides[side].printed.rest;
    }
    for (const auto& [shape, figures] : runs[side].front()) shapes.insert(shape);
  }

  std::set<std::string> taken;
  for (const std::string& shape : shapes) {
    const std::string unit = shape.substr(shape.find('\0') + 1);
    bool count_varies = false, labels_vary = false, headings_vary = false;
    std::vector<bool> is_unusable;  // by the end of each side
    for (std::vector<Shapes>& side : runs) {
      for (Shapes& run : side) {
        count_varies |= run[shape].size() != side.front()[shape].size();
        labels_vary |= !are_named_alike(run[shape], side.front()[shape], &Figure::label);
        headings_vary |= !are_named_alike(run[shape], side.front()[shape], &Figure::heading);
      }
      is_unusable.push_back(count_varies || (labels_vary && unit == "ns"));
    }
    // A result, such as a compressed size, may stand in the label.
    const std::vector<const Figure*>& before = runs[0].front()[shape];
    const std::vector<const Figure*>& after = runs[1].front()[shape];
    labels_vary |= before.size() == after.size() &&
                   !std::ranges::is_permutation(before, after, {}, &Figure::label, &Figure::label);
    std::map<std::string, std::array<std::vector<const Figure*>, 2>> by_name;
    for (const std::size_t side : {0, 1}) {
      const auto names = names_of(runs[side].front()[shape], shape, labels_vary, headings_vary);
      for (std::size_t i = 0; i < (count_varies ? 0 : names.size()); ++i) {
        for (Shapes& run : runs[side]) by_name[names[i]][side].push_back(run[shape][i]);
      }
    }
    if (count_varies) by_name[shape.substr(0, shape.find('\0'))];
    for (const auto& [label, figures] : by_name) {
      Comparison row{
          .id = sides[1].command->id, .unit = unit, .threshold = threshold, .better = better_in(unit)};
      row.id.name += ": " + label;
      if (!taken.insert(row.id.name).second) row.id.name += " (" + unit + ")";
      row.id.mode = row.better == Better::higher ? Mode::thrpt : Mode::avgt;
      if (is_unusable[1]) {
        row.verdict = Verdict::skipped;
        row.is_set_aside = true;
        row.is_newly_skipped = !is_unusable[0] && !before.empty();
        row.note = count_varies ? "it is not printed equally often in each run"
                                : "it is a time for an amount of work that varies";
      } else if (figures[0].empty() || figures[1].empty()) {
        (figures[0].empty() ? rows.added : rows.removed).push_back(row.id);
        continue;
      } else {
        add_pairs(row, figures);
        if (unit == "ns" && labels_vary) rows.of_other_work.insert(row.id.name);
        if (unit == "ns" && row.new_score > 0.8 * sides[1].warmup_ns.back())
          rows.whole_runs.insert(row.id.name);
      }
      rows.paired.push_back(std::move(row));
    }
  }
  return rows;
}

}  // namespace benchrun::runner
