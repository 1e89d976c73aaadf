#include "potentials/curve.hpp"

#include <vector>

namespace loup {

void table_state(Archive& archive, TablePointer& table) {
  PotentialTable::Rows rows = archive.loading() ? PotentialTable::Rows() : table->rows();
  rows.state(archive);
  if (archive.loading()) table = std::make_shared<const PotentialTable>(std::move(rows));
}

void Curve::at(std::span<const double> points, std::span<PotentialValue> values) const {
  if (table_) {
    for (std::size_t n = 0; n < points.size(); ++n) values[n] = table_->at(points[n]);
    return;
  }
  thread_local std::vector<Dual> duals;
  duals.resize(points.size());
  energy_.differentiate(points, duals);
  for (std::size_t n = 0; n < points.size(); ++n) values[n] = {duals[n].value, -duals[n].slope};
}

}  // namespace loup
