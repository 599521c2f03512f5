from threadpoolctl import threadpool_info, threadpool_limits

from counterlens.core.threads import one_thread


def blas_threads():
    return {
        each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas" and "numpy" in each["filepath"]
    }


def test_the_limit_lasts_until_the_last_of_overlapping_users_is_done():
    with threadpool_limits(2, "blas"):
        first, second = one_thread(), one_thread()
        first.__enter__()
        second.__enter__()
        first.__exit__(None, None, None)
        assert blas_threads() == {1}
        second.__exit__(None, None, None)
        assert blas_threads() == {2}
