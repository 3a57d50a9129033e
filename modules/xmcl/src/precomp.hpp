#ifndef OPENCV_XMCL_PRECOMP_HPP
#define OPENCV_XMCL_PRECOMP_HPP

#include "opencv2/core.hpp"
#include "opencv2/core/ocl.hpp"
#include "opencv2/xmcl.hpp"

#endif
