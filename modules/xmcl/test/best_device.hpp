#pragma once

#include <iostream>

namespace opencv_test {

/// Runs a test program on the best device, which OpenCV would not pick if it is a CPU, and says which that is.
class BestDevice : public testing::Environment
{
public:
    void SetUp() override
    {
        useDevice();
        std::cout << "xmcl device: " << getCurrentDevice().name << std::endl;
    }
};

inline const testing::Environment* const bestDevice = testing::AddGlobalTestEnvironment(new BestDevice);

} // namespace opencv_test
