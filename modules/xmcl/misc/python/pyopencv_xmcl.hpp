#ifdef HAVE_OPENCV_XMCL
typedef std::vector<cv::xmcl::Classification> vector_Classification;
typedef std::vector<cv::xmcl::Detection> vector_Detection;
typedef std::vector<cv::xmcl::Device> vector_Device;
#endif
