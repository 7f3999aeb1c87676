// Runs the part of ViennaCL that the argument names, and checks it against plain loops.

#define CL_TARGET_OPENCL_VERSION 120
#define VIENNACL_WITH_OPENCL

#include <cmath>
#include <iostream>
#include <map>
#include <numeric>
#include <random>
#include <viennacl/compressed_matrix.hpp>
#include <viennacl/linalg/cg.hpp>
#include <viennacl/linalg/inner_prod.hpp>
#include <viennacl/linalg/prod.hpp>
#include <viennacl/matrix.hpp>

namespace {

using Row = std::vector<double>;

Row random_row(std::size_t size) {
  static std::mt19937 random;
  Row row(size);
  for (double& value : row) {
    value = static_cast<double>(random() % 1000) / 1000;
  }
  return row;
}

viennacl::vector<double> uploaded(const Row& row) {
  viennacl::vector<double> vector(row.size());
  viennacl::copy(row, vector);
  return vector;
}

double dot(const Row& left, const Row& right) {
  return std::inner_product(left.begin(), left.end(), right.begin(), 0.0);
}

double vectors_error() {
  const Row x = random_row(50'001);
  const Row y = random_row(x.size());
  const viennacl::vector<double> sum = 2.0 * uploaded(x) - uploaded(y);
  const double product = viennacl::linalg::inner_prod(sum, uploaded(y));
  return std::abs(product - (2 * dot(x, y) - dot(y, y)));
}

double dense_error() {
  constexpr std::size_t size = 150;
  std::vector<Row> rows(size);
  for (Row& row : rows) {
    row = random_row(size);
  }
  viennacl::matrix<double> matrix(size, size);
  viennacl::copy(rows, matrix);
  const viennacl::matrix<double> product = viennacl::linalg::prod(matrix, viennacl::trans(matrix));
  std::vector<Row> result(size, Row(size));
  viennacl::copy(product, result);
  double error = 0;
  for (std::size_t index = 0; index < size * size; ++index) {
    error += std::abs(result[index / size][index % size] - dot(rows[index / size], rows[index % size]));
  }
  return error;
}

// Solves a tridiagonal system by conjugate gradients.
double sparse_error() {
  constexpr unsigned size = 2000;
  const Row expected = random_row(size);
  std::vector<std::map<unsigned, double>> entries(size);
  Row right_side(size);
  for (unsigned row = 0; row < size; ++row) {
    for (unsigned column = std::max(row, 1U) - 1; column < std::min(row + 2, size); ++column) {
      entries[row][column] = row == column ? 3 : -1;
      right_side[row] += entries[row][column] * expected[column];
    }
  }
  viennacl::compressed_matrix<double> matrix(size, size);
  viennacl::copy(entries, matrix);
  Row solution(size);
  viennacl::copy(viennacl::linalg::solve(matrix, uploaded(right_side), viennacl::linalg::cg_tag(1e-13, 100)), solution);
  double error = 0;
  for (unsigned row = 0; row < size; ++row) {
    error += std::abs(solution[row] - expected[row]);
  }
  return error;
}

}  // namespace

int main(int argc, char** argv) {
  const std::map<std::string, double (*)()> topics{
      {"vectors", vectors_error}, {"dense", dense_error}, {"sparse", sparse_error}};
  const bool is_right = argc == 2 && topics.at(argv[1])() < 1e-6;
  std::cout << (is_right ? "right\n" : "wrong\n");
  return is_right ? 0 : 1;
}
