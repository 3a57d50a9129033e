#pragma once

#include "import/expr.hpp"

namespace xmclrt::import {

struct Suppression
{
    /// Each is one float32. A box must score above the second, and falls to one that it overlaps by more than the
    /// first.
    Expr overlapThreshold;
    std::optional<Expr> scoreThreshold;
    /// The most survivors in a class: from 1 to the number of anchors.
    int64_t limit = 1;
    /// Boxes are a centre and a size, rather than two corners.
    bool boxesAreCentred = false;
};

/// Greedy non-maximum suppression of float32 boxes [images, anchors, 4] by scores [images, classes, anchors].
/// Gives an int32 row for each class of each image: how many boxes survive, their anchors, and then working memory.
inline Expr suppressInEachClass(const Expr& boxes, const Expr& scores, const Suppression& how)
{
    constexpr int64_t wordsPerCandidate = 2;
    const int64_t classes = scores.shape()[1];
    const int64_t anchors = scores.shape()[2];
    const Shape shape{scores.shape()[0] * classes, 1 + how.limit + wordsPerCandidate * anchors};
    ir::Opaque suppress;
    suppress.sources = {"vision/best_of_group.cl", "vision/greedy_suppression.cl", "vision/suppress_each_class.cl"};
    suppress.inputNames = {"boxes", "scores", "overlap_threshold", "score_threshold"};
    suppress.constants = {{"BOXES_ARE_CENTRED", how.boxesAreCentred},
                          {"HAS_SCORE_THRESHOLD", how.scoreThreshold.has_value()}};
    suppress.sizes = {{"TILES", shape[0]},
                      {"CLASSES", classes},
                      {"ANCHORS", anchors},
                      {"LIMIT", how.limit},
                      {"ROW_LENGTH", shape[1]}};
    const Expr overlap = how.overlapThreshold.reshape({1});
    const Expr score = how.scoreThreshold.value_or(scores.scalar(0)).reshape({1});
    return boxes.sibling(boxes.builder().add(suppress, {boxes.value(), scores.value(), overlap.value(), score.value()},
                                             {DType::I32, shape}));
}

} // namespace xmclrt::import
