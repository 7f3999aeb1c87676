clmimic_add_simulator_test(sim-call-tests call_rule_test.cpp failed_call_test.cpp five_reports_test.cpp matrix_test.cpp
                           version_test.cpp)
add_dependencies(sim-call-tests clmimic scenario example-saxpy example-empty-source example-unread-log
                 example-unchecked-errors example-int3-argument example-count-platforms)
