#pragma once

#include <stdexcept>

namespace xmcl_command {

/// An argument whose very form is wrong, or that does not go with the others. It gives exit status 2.
class UsageError : public std::runtime_error
{
public:
    using std::runtime_error::runtime_error;
};

} // namespace xmcl_command
