#include "fewsight/math/decompose.h"

#include <lapacke.h>

#include <cmath>

#include "fewsight/base/error.h"

namespace fewsight {
namespace {

// LAPACK wants columns together, so the result's rows are the columns of `matrix`.
BasicMatrix<double> ToColumns(MatrixView matrix) {
  BasicMatrix<double> columns(matrix.cols(), matrix.rows());
  for (Index i = 0; i < matrix.rows(); ++i) {
    for (Index j = 0; j < matrix.cols(); ++j) columns(j, i) = matrix(i, j);
  }
  return columns;
}

void CopyFromColumns(const BasicMatrix<double>& columns, MutableView matrix) {
  for (Index i = 0; i < matrix.rows(); ++i) {
    for (Index j = 0; j < matrix.cols(); ++j) matrix(i, j) = static_cast<float>(columns(j, i));
  }
}

Matrix FromColumns(const BasicMatrix<double>& columns) {
  Matrix matrix(columns.cols(), columns.rows());
  CopyFromColumns(columns, matrix);
  return matrix;
}

void Check(lapack_int status, const char* what) {
  if (status != 0) throw SystemError("LAPACK could not compute {} (status {}).", what, status);
}

}  // namespace

Eigensystem SymmetricEigensystem(MatrixView symmetric) {
  const auto n = static_cast<lapack_int>(symmetric.rows());
  BasicMatrix<double> columns = ToColumns(symmetric);
  for (double& value : columns.values()) value = -value;  // LAPACK puts the smallest first.
  std::vector<double> values(n);
  Check(LAPACKE_dsyevd(LAPACK_COL_MAJOR, 'V', 'U', n, columns.data(), n, values.data()), "eigenvectors");
  Eigensystem system;
  for (Index j = 0; j < n; ++j) {
    system.values.push_back(static_cast<float>(-values[j]));
    const double largest = std::ranges::max(columns.row(j), {}, [](double value) { return std::abs(value); });
    for (double& value : columns.row(j)) value = largest < 0 ? -value : value;
  }
  system.vectors = FromColumns(columns);
  return system;
}

Matrix WhiteningFactor(MatrixView symmetric, double ridge) {
  Matrix factor(symmetric);
  ToWhiteningFactor(factor, ridge);
  return factor;
}

void ToWhiteningFactor(MutableView symmetric, double ridge) {
  const auto n = static_cast<lapack_int>(symmetric.rows());
  BasicMatrix<double> columns = ToColumns(symmetric);
  for (Index j = 0; j < n; ++j) {
    columns(j, j) += ridge;
    std::ranges::fill(columns.row(j).subspan(j + 1), 0);
  }
  Check(LAPACKE_dpotrf(LAPACK_COL_MAJOR, 'U', n, columns.data(), n), "a Cholesky factor");
  Check(LAPACKE_dtrtri(LAPACK_COL_MAJOR, 'U', 'N', n, columns.data(), n), "an inverse");
  CopyFromColumns(columns, symmetric);
}

Matrix OrthonormalColumns(MatrixView matrix) {
  const auto rows = static_cast<lapack_int>(matrix.rows());
  const auto cols = static_cast<lapack_int>(matrix.cols());
  BasicMatrix<double> columns = ToColumns(matrix);
  std::vector<double> reflectors(cols);
  Check(LAPACKE_dgeqrf(LAPACK_COL_MAJOR, rows, cols, columns.data(), rows, reflectors.data()),
        "a QR decomposition");
  Check(LAPACKE_dorgqr(LAPACK_COL_MAJOR, rows, cols, cols, columns.data(), rows, reflectors.data()),
        "a basis");
  return FromColumns(columns);
}

double Trace(MatrixView square) {
  double sum = 0;
  for (Index i = 0; i < square.rows(); ++i) sum += square(i, i);
  return sum;
}

}  // namespace fewsight
