#include "io/h5md/analyses.hpp"

#include <algorithm>

#include "core/suggest.hpp"
#include "io/h5md/values.hpp"

namespace loup::h5 {
namespace {

std::string layout_of(const AnalysisResult& result) {
  std::string text = result.style + '\n' + result.note;
  for (const auto* list : {&result.columns, &result.values}) {
    for (const Quantity& q : *list)
      text += fmt::format("\n{} {} {} {} {}", q.name, q.label, q.units, q.legend, q.data.size());
  }
  return text;
}

/// Creates a dataset, or overwrites its numbers.
template <class T>
void put(hid_t group, const std::string& name, const Shape& shape, const T* data) {
  if (!exists(group, name)) {
    write_value(Place::dataset, group, name, type_of<T>(), shape, data);
  } else if (shape != Shape{0}) {
    check(H5Dwrite(open(group, name), type_of<T>(), H5S_ALL, H5S_ALL, H5P_DEFAULT, data));
  }
}

void write_numbers_of(hid_t group, const AnalysisResult& result) {
  put(group, "samples", {}, &result.samples);
  put(group, "first_step", {}, &result.first_step);
  put(group, "last_step", {}, &result.last_step);
  for (const Quantity& column : result.columns) {
    put(group, column.name, {column.data.size()}, column.data.data());
    if (&column != result.columns.data())
      put(group, column.name + "_error", {column.error.size()}, column.error.data());
  }
  for (const Quantity& value : result.values) {
    const std::int32_t settled = value.settled ? 1 : 0;
    put(group, value.name, {}, value.data.data());
    put(group, value.name + "_error", {}, value.error.data());
    put(group, value.name + "_settled", {}, &settled);
  }
}

void write_texts_of(hid_t group, const AnalysisResult& result) {
  write_text(Place::attribute, group, "style", result.style);
  write_text(Place::attribute, group, "title", result.title);
  if (!result.note.empty()) write_text(Place::attribute, group, "note", result.note);
  for (const auto& [key, list] :
       {std::pair("columns", &result.columns), {"values", &result.values}}) {
    if (!list->empty()) write_texts(Place::attribute, group, key, names_of(*list));
    for (const Quantity& quantity : *list) {
      const Handle dataset = open(group, quantity.name);
      write_text(Place::attribute, dataset, "label", quantity.label);
      write_text(Place::attribute, dataset, "units", quantity.units);
      write_text(Place::attribute, dataset, "legend", quantity.legend);
      write_text(Place::attribute, dataset, "scale", quantity.scale);
    }
  }
}

std::string text_of(hid_t object, const std::string& name) {
  return has_attribute(object, name) ? Value(Place::attribute, object, name).text() : "";
}

std::vector<Quantity> read_quantities(hid_t group, const std::string& key) {
  std::vector<Quantity> list;
  if (!has_attribute(group, key)) return list;
  for (const std::string& name : Value(Place::attribute, group, key).texts()) {
    const Handle dataset = open(group, name);
    Quantity quantity{name,
                      text_of(dataset, "label"),
                      text_of(dataset, "units"),
                      Value(Place::dataset, group, name).numbers<double>(),
                      text_of(dataset, "legend"),
                      text_of(dataset, "scale")};
    const bool is_value = key == "values";
    if (is_value)
      quantity.settled = Value(Place::dataset, group, name + "_settled").number<int>() != 0;
    if (is_value || !list.empty()) {
      quantity.error = Value(Place::dataset, group, name + "_error").numbers<double>();
      const std::size_t rows = is_value ? 1 : list[0].data.size();
      if (quantity.data.size() != rows || quantity.error.size() != rows)
        throw Failure(fmt::format("{} in /analysis has the wrong shape", name));
    }
    list.push_back(std::move(quantity));
  }
  return list;
}

}  // namespace

void AnalysisGroups::replace(SafeFile& file, const std::vector<AnalysisResult>& results) {
  StoredResults& spare = groups_[turns_ % 2];
  if (turns_++ < 2) {
    spare.handle = Handle(H5Gcreate_anon(file, timeless(H5P_GROUP_CREATE), H5P_DEFAULT));
    // HDF5 writes a group's link count after the link itself. The extra count keeps a kill between
    // the two from leaving a linked group with a count of 0.
    check(H5Oincr_refcount(spare.handle));
  }
  std::map<std::string, std::string> layouts;
  for (const AnalysisResult& result : results) layouts[result.name] = layout_of(result);
  for (const auto& [name, layout] : spare.layouts) {
    if (!layouts.contains(name) || layouts[name] != layout)
      check(H5Ldelete(spare.handle, name.c_str(), H5P_DEFAULT));
  }
  spare.layouts = std::move(layouts);
  for (const AnalysisResult& result : results) {
    const bool is_new = !exists(spare.handle, result.name);
    const Handle group =
        is_new ? create_group(spare.handle, result.name) : open(spare.handle, result.name);
    write_numbers_of(group, result);
    if (is_new) write_texts_of(group, result);
  }
  file.commit();
  if (exists(file, "analysis")) check(H5Ldelete(file, "analysis", H5P_DEFAULT));
  link(spare.handle, file, "analysis");
  file.commit();
}

std::vector<AnalysisResult> read_analyses(hid_t file) {
  std::vector<AnalysisResult> results;
  if (!exists(file, "analysis")) return results;
  const Handle all = open(file, "analysis");
  for (const std::string& name : children(all)) {
    const Handle group = open(all, name);
    if (!has_attribute(group, "style")) continue;  // another program's
    const auto number = [&](const std::string& key) {
      return Value(Place::dataset, group, key).number<std::int64_t>();
    };
    results.push_back({read_quantities(group, "columns"), read_quantities(group, "values"),
                       text_of(group, "note"), name, text_of(group, "style"),
                       text_of(group, "title"), number("samples"), number("first_step"),
                       number("last_step")});
  }
  return results;
}

}  // namespace loup::h5
