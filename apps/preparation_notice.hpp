#pragma once

#include <future>

namespace xmcl_command {

/// For as long as it lives, tells on stderr how long a model's first run has been taking. A quick one goes unmentioned.
class PreparationNotice
{
public:
    PreparationNotice();
    ~PreparationNotice() { end_.set_value(); }

private:
    std::promise<void> end_;
    std::future<void> reporter_;
};

} // namespace xmcl_command
